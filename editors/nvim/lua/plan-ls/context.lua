-- Tells the server what only the editor knows: where the user is, and other sources' diagnostics.

local root = require('plan-ls.root')

local api = vim.api

---The commands that can start a turn.
local TURNS = { 'plan.enter', 'plan.send', 'plan.ask', 'plan.do', 'plan.exit', 'plan.preview' }
local DIAGNOSTICS = 500

local M = {}

---@param buffer integer
---@param line integer From 0.
---@return lsp.Location
local function location(buffer, line)
  local at = { line = line, character = 0 }
  return { uri = vim.uri_from_bufnr(buffer), range = { start = at, ['end'] = at } }
end

---The cursor in the current source window, or in the one that the user came from.
---@return lsp.Location?
local function active()
  local windows = { 0, vim.fn.win_getid(vim.fn.winnr('#')), unpack(api.nvim_tabpage_list_wins(0)) }
  for _, window in ipairs(windows) do
    local buffer = api.nvim_win_get_buf(window)
    if root.file_of(buffer) then
      return location(buffer, api.nvim_win_get_cursor(window)[1] - 1)
    end
  end
end

---@param client vim.lsp.Client
---@return table[]
local function diagnostics(client)
  local found, ours = {}, vim.lsp.diagnostic.get_namespace(client.id)
  local all = vim.diagnostic.get(nil, { severity = { min = vim.diagnostic.severity.WARN } })
  table.sort(all, function(a, b)
    return a.severity < b.severity
  end)
  for _, diagnostic in ipairs(all) do
    local buffer = diagnostic.bufnr
    if #found < DIAGNOSTICS and diagnostic.namespace ~= ours and api.nvim_buf_is_valid(buffer) then
      table.insert(
        found,
        vim.tbl_extend('error', location(buffer, diagnostic.lnum), {
          severity = diagnostic.severity,
          message = diagnostic.message,
          source = diagnostic.source,
        })
      )
    end
  end
  return found
end

---@param client vim.lsp.Client
---@param command string The one that is about to run.
function M.send(client, command)
  if vim.list_contains(TURNS, command) then
    ---@diagnostic disable-next-line: param-type-mismatch
    client:notify('plan/context', { active = active(), diagnostics = diagnostics(client) })
  end
end

return M
