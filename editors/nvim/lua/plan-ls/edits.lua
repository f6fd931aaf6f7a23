-- Lands the server's edits, and saves and lists what a change set touched.

local message = require('plan-ls.message')
local pages = require('plan-ls.pages')

local api = vim.api

local M = {}

---Neovim checks only the first entry's version, never version 0, and calls a skipped edit applied.
---@param changes table[]
---@return string? name A buffer that has changed since the server saw it.
local function stale(changes)
  for _, change in ipairs(changes) do
    local document = change.textDocument
    if document and type(document.version) == 'number' then
      local buffer = vim.uri_to_bufnr(document.uri)
      local gone = pages.kind(document.uri) and not vim.b[buffer].plan_page
      if gone or vim.lsp.util.buf_versions[buffer] ~= document.version then
        return api.nvim_buf_get_name(buffer)
      end
    end
  end
end

---Runs work that saves buffers, in protected mode. A formatter that ran then would make changes
---that no diff showed, and that undo would take for the user's.
---@param work function
---@return boolean succeeded
---@return any error
local function unformatted(work, ...)
  local ignored = vim.o.eventignore
  vim.opt.eventignore:append('BufWritePre')
  local succeeded, error = pcall(work, ...)
  vim.o.eventignore = ignored
  return succeeded, error
end

---@param workspace plan.Workspace
---@param change table One entry of `documentChanges`.
local function apply_one(workspace, change)
  local encoding = assert(workspace.client).offset_encoding
  local uri = change.textDocument and change.textDocument.uri
  if uri and pages.kind(uri) then
    local buffer = vim.uri_to_bufnr(uri)
    return pages.change(buffer, function()
      vim.lsp.util.apply_text_edits(change.edits, buffer, encoding)
    end)
  end
  vim.lsp.util.apply_workspace_edit({ documentChanges = { change } }, encoding)
  if uri or change.newUri then
    workspace:attach(vim.uri_to_bufnr(uri or change.newUri))
  end
end

---@param workspace plan.Workspace
---@param edit lsp.WorkspaceEdit
---@return lsp.ApplyWorkspaceEditResult
function M.apply(workspace, edit)
  local changes = edit.documentChanges or {}
  local name = stale(changes)
  local applied, reason = false, name and name .. ' changed meanwhile'
  if not name then
    -- Moving a file writes it, and two such messages would wait for a key.
    ---@diagnostic disable-next-line: invisible
    applied, reason = unformatted(vim._with, { silent = true }, function()
      for _, change in ipairs(changes) do
        apply_one(workspace, change)
      end
    end)
  end
  workspace:flush()
  return { applied = applied, failureReason = reason }
end

---@param files { uri: string, action: string, line?: integer, clean: boolean, openEnded: boolean }[]
function M.applied(files)
  local save, items, unsaved = require('plan-ls.settings').get().save, {}, {}
  for _, file in ipairs(files) do
    local path = vim.uri_to_fname(file.uri)
    local short = vim.fn.fnamemodify(path, ':~:.')
    if file.action == 'delete' then
      table.insert(items, { text = 'delete ' .. short })
    else
      local buffer = vim.fn.bufadd(path)
      table.insert(items, { bufnr = buffer, lnum = (file.line or 0) + 1, text = file.action })
      if file.openEnded then
        -- No edit can say this, and saving would add a newline that the diff did not show.
        vim.bo[buffer].endofline, vim.bo[buffer].fixendofline = false, false
      end
      if save and file.clean and vim.bo[buffer].modified then
        api.nvim_buf_call(buffer, function()
          if not unformatted(vim.cmd.update, { mods = { silent = true } }) then
            table.insert(unsaved, short)
          end
        end)
      end
    end
  end
  local title = 'plan-ls: changed files'
  local ours = vim.fn.getqflist({ title = true }).title == title
  vim.fn.setqflist({}, ours and 'r' or ' ', { title = title, items = items })
  if #unsaved > 0 then
    -- After the server's own message, which would replace this one.
    vim.defer_fn(function()
      message.warn(('Could not save %s. :wall says why.'):format(table.concat(unsaved, ', ')))
    end, 200)
  end
end

return M
