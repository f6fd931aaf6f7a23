-- What the server says unasked, and what the plugin draws in return.

local diff = require('plan-ls.diff')
local edits = require('plan-ls.edits')
local message = require('plan-ls.message')
local panel = require('plan-ls.panel')

local M = {}

---JSON's null is `vim.NIL`, which counts as true.
---@param value any
---@return any
function M.without_nulls(value)
  if type(value) == 'table' then
    return vim.tbl_map(M.without_nulls, value)
  elseif value ~= vim.NIL then
    return value
  end
end

---@param workspace plan.Workspace
---@param status plan.Status? Nil when the server is gone.
function M.status(workspace, status)
  local before = workspace.status or {}
  workspace.status = status
  local now = status or {}
  local entered = now.phase ~= before.phase and now.phase

  if not now.staged or now.planId ~= before.planId then
    diff.close(workspace)
  end
  if entered == 'review' or now.staged and entered == 'idle' and workspace.previewing then
    diff.offer(workspace)
  elseif
    entered or not vim.deep_equal({ now.staged, now.checks }, { before.staged, before.checks })
  then
    diff.refresh(workspace)
  end
  local starts = now.phase == 'working'
    and (entered or now.conversationUri ~= before.conversationUri)
  if starts and not diff.here() then
    panel.show(workspace, now.conversationUri, false)
  end
  if now.contract and not before.contract and now.ahead == nil then
    require('plan-ls.prompts').mention_building_ahead()
  end
  if entered == 'idle' then
    workspace.previewing = nil
  elseif entered == 'asking' then
    require('plan-ls.prompts').offer_questions(workspace)
  end

  vim.cmd.redrawstatus({ bang = true })
  vim.api.nvim_exec_autocmds('User', { pattern = 'PlanStatus', data = status, modeline = false })
end

---@param workspace plan.Workspace
---@return table<string, lsp.Handler>
function M.of(workspace)
  return {
    ['plan/status'] = function(_, status)
      M.status(workspace, M.without_nulls(status))
    end,
    ['plan/applied'] = function(_, params)
      edits.applied(M.without_nulls(params.files))
    end,
    ['workspace/applyEdit'] = function(_, params)
      local result = edits.apply(workspace, params.edit)
      panel.balance()
      return result
    end,
    ['window/showMessage'] = function(_, params)
      local serious = params.type <= vim.lsp.protocol.MessageType.Warning
      local show = serious and message.warn or message.info
      show(workspace:reword(params.message))
    end,
    ['window/showDocument'] = function(fault, params, context)
      if not vim.startswith(params.uri, 'plan:') then
        return vim.lsp.handlers['window/showDocument'](fault, params, context)
      end
      -- A user who has gone on working since the command keeps the cursor.
      local focus = params.takeFocus == true and workspace.asked_from == panel.whereabouts()
      if focus then
        diff.close(workspace)
      end
      return { success = panel.show(workspace, params.uri, focus) }
    end,
    ['$/progress'] = function(fault, params, context)
      local value = M.without_nulls(params.value)
      workspace.progress = value.kind ~= 'end' and (value.message or value.title) or nil
      vim.cmd.redrawstatus({ bang = true })
      return vim.lsp.handlers['$/progress'](fault, params, context)
    end,
  }
end

return M
