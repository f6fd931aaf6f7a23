-- A preview or review in a tab page: one file in diff mode, above the list of all of them.

local message = require('plan-ls.message')
local pages = require('plan-ls.pages')
local panel = require('plan-ls.panel')

local api = vim.api

local M = {}

---@class plan.Change
---@field path string
---@field action string
---@field from? string
---@field held? string
---@field before? string
---@field after? string

---@class plan.DiffView
---@field workspace plan.Workspace
---@field tab integer
---@field origin integer The window to go back to.
---@field windows { before: integer, after: integer, list: integer }
---@field changes plan.Change[]
---@field index integer

---@type plan.DiffView?
local view

---@return plan.DiffView?
local function intact()
  return view and vim.iter(vim.tbl_values(view.windows)):all(api.nvim_win_is_valid) and view or nil
end

---@param workspace plan.Workspace
function M.close(workspace)
  local closing = view
  if not closing or closing.workspace ~= workspace then
    return
  end
  view = nil
  local inside = api.nvim_get_current_tabpage() == closing.tab
  if api.nvim_tabpage_is_valid(closing.tab) then
    -- Refused for the last tab page.
    pcall(vim.cmd.tabclose, tostring(api.nvim_tabpage_get_number(closing.tab)))
  end
  if inside and api.nvim_win_is_valid(closing.origin) then
    api.nvim_set_current_win(closing.origin)
  end
end

---@type fun(index: integer)
local show

---Puts read-only lines in one of the view's windows.
---@param shown plan.DiffView
---@param side 'before'|'after'|'list'
---@param lines string[]
---@param bar string
---@return integer buffer
local function fill(shown, side, lines, bar)
  local buffer, window = api.nvim_create_buf(false, true), shown.windows[side]
  api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
  local options = vim.bo[buffer]
  options.bufhidden, options.modeline, options.modifiable = 'wipe', false, false
  vim.b[buffer].plan_root = shown.workspace.root
  api.nvim_win_set_buf(window, buffer)
  -- The name is for the statusline and the tab's label. Another buffer may have it.
  pcall(api.nvim_buf_set_name, buffer, 'plan-diff://' .. side)
  vim.wo[window][0].winbar = ' %<' .. panel.literal(bar)

  local function map(keys, description, action)
    vim.keymap.set('n', keys, action, { buffer = buffer, desc = description, nowait = true })
  end
  map('q', 'Close the diff', function()
    M.close(shown.workspace)
  end)
  map('<Tab>', 'Next file', function()
    show(shown.index + 1)
  end)
  map('<S-Tab>', 'Previous file', function()
    show(shown.index - 1)
  end)
  if side == 'list' then
    map('<CR>', 'Show this file', function()
      show(vim.fn.line('.'))
    end)
  end
  return buffer
end

function show(index)
  local shown = intact()
  if not shown then
    return
  end
  shown.index = (index - 1) % #shown.changes + 1
  local change = shown.changes[shown.index]
  vim.cmd.diffoff({ bang = true })
  for side, bar in pairs({
    before = change.before and 'Now: ' .. (change.from or change.path) or 'Now: no file',
    after = change.after and 'After: ' .. change.path or 'After: deleted',
  }) do
    local buffer = fill(shown, side, pages.lines(change[side] or ''), bar)
    vim.bo[buffer].filetype = vim.filetype.match({ filename = change.path, buf = buffer }) or ''
    api.nvim_win_call(shown.windows[side], vim.cmd.diffthis)
  end
  api.nvim_win_set_cursor(shown.windows.list, { shown.index, 0 })
end

---How the plan's commands went, as in `Commands: 2 passed, 1 failed · `.
---@param workspace plan.Workspace
---@return string
local function verdicts(workspace)
  local counts = {}
  for _, check in ipairs(vim.tbl_get(workspace, 'status', 'checks') or {}) do
    counts[check.verdict] = (counts[check.verdict] or 0) + 1
  end
  local said = {}
  for verdict, count in vim.spairs(counts) do
    said[#said + 1] = count .. ' ' .. verdict:gsub('_', ' ')
  end
  return #said > 0 and 'Commands: ' .. table.concat(said, ', ') .. ' · ' or ''
end

---@param workspace plan.Workspace
---@param changes plan.Change[]
local function draw(workspace, changes)
  if view then
    M.close(view.workspace)
  end
  local origin = api.nvim_get_current_win()
  vim.cmd('tab split')
  local before, buffer = api.nvim_get_current_win(), api.nvim_get_current_buf()
  local after = api.nvim_open_win(buffer, true, { split = 'right' })
  local height = math.min(#changes, 8) + 1
  local list = api.nvim_open_win(buffer, false, { split = 'below', win = -1, height = height })
  view = {
    workspace = workspace,
    tab = api.nvim_get_current_tabpage(),
    origin = origin,
    windows = { before = before, after = after, list = list },
    changes = changes,
    index = 1,
  }

  local lines, held = {}, nil
  for index, change in ipairs(changes) do
    local name = change.from and change.from .. ' → ' .. change.path or change.path
    local why = change.held and '  (held: ' .. change.held .. ')' or ''
    lines[index] = message.one_line((' %-6s  %s%s'):format(change.action, name, why))
    held = held or change.held and index
  end
  local bar = vim.tbl_get(workspace, 'status', 'phase') == 'review'
      and 'Review · %s:Plan accept | reject'
    or held and 'Preview · %s:Plan exit sends it to review'
    or 'Preview · %s:Plan exit applies it'
  bar = bar:format(verdicts(workspace))
  fill(view, 'list', lines, bar .. ' · <Tab> next file · q closes')
  local options = vim.wo[list][0]
  options.cursorline, options.winfixheight = true, true
  options.number, options.relativenumber = false, false
  show(held or 1)
end

---@param workspace plan.Workspace
function M.open(workspace)
  workspace:request('plan/changes', vim.empty_dict(), function(changes)
    if changes and #changes > 0 and vim.tbl_get(workspace, 'status', 'staged') then
      draw(workspace, changes)
    end
  end)
end

---Opens the diff, unless the user is typing.
---@param workspace plan.Workspace
function M.offer(workspace)
  if panel.at_rest() then
    M.open(workspace)
  else
    M.close(workspace)
    message.info('The changes are ready. :Plan diff shows them.')
  end
end

return M
