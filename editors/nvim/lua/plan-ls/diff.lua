-- The draft in a tab page: one file in diff mode, its right side editable, above the list of all
-- of them and of whatever else speaks against it.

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
---@field draftUri? string

---@class plan.DiffView
---@field workspace plan.Workspace
---@field tab integer
---@field origin integer The window to go back to.
---@field windows { before: integer, after: integer, list: integer }
---@field changes plan.Change[]
---@field index integer
---@field id? string The draft that it shows.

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

---@param shown plan.DiffView
---@param side 'before'|'after'|'list'
---@param buffer integer
---@param bar string
local function put(shown, side, buffer, bar)
  local window = shown.windows[side]
  vim.b[buffer].plan_root = shown.workspace.root
  if api.nvim_win_get_buf(window) ~= buffer then
    api.nvim_win_set_buf(window, buffer)
  end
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
      show(math.min(vim.fn.line('.'), #shown.changes))
    end)
  end
end

---Puts read-only lines in one of the view's windows.
---@param shown plan.DiffView
---@param side 'before'|'after'|'list'
---@param lines string[]
---@param bar string
---@return integer buffer
local function fill(shown, side, lines, bar)
  local buffer = api.nvim_create_buf(false, true)
  api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
  local options = vim.bo[buffer]
  options.bufhidden, options.modeline, options.modifiable = 'wipe', false, false
  put(shown, side, buffer, bar)
  -- The name is for the statusline and the tab's label. Another buffer may have it.
  pcall(api.nvim_buf_set_name, buffer, 'plan-diff://' .. side)
  return buffer
end

function show(index)
  local shown = intact()
  if not shown then
    return
  end
  shown.index = (index - 1) % #shown.changes + 1
  local change, windows = shown.changes[shown.index], shown.windows
  local function fixed(side, bar)
    local buffer = fill(shown, side, pages.lines(change[side] or ''), bar)
    vim.bo[buffer].filetype = vim.filetype.match({ filename = change.path, buf = buffer }) or ''
  end
  api.nvim_win_call(windows.before, function()
    vim.cmd.diffoff({ bang = true })
  end)
  fixed('before', change.before and 'Now: ' .. (change.from or change.path) or 'Now: no file')
  if change.draftUri then
    put(
      shown,
      'after',
      pages.buffer(shown.workspace, change.draftUri),
      'After: ' .. change.path .. ' · yours to edit'
    )
  else
    fixed('after', 'After: deleted')
  end
  api.nvim_win_call(windows.before, vim.cmd.diffthis)
  api.nvim_win_call(windows.after, vim.cmd.diffthis)
  api.nvim_win_set_cursor(windows.list, { shown.index, 0 })
end

---A line for each file, and then for each check and step that did not go well.
---@param changes plan.Change[]
---@param status plan.Status
---@return string[]
local function listing(changes, status)
  local lines = {}
  for _, change in ipairs(changes) do
    local name = change.from and change.from .. ' → ' .. change.path or change.path
    local why = change.held and '  (held: ' .. change.held .. ')' or ''
    table.insert(lines, (' %-6s  %s%s'):format(change.action, name, why))
  end
  for _, check in ipairs(status.checks or {}) do
    if check.verdict ~= 'passed' or check.outdated then
      local verdict, age = check.verdict:gsub('_', ' '), check.outdated and ' (out of date)' or ''
      table.insert(lines, (' check   %s: %s, %s%s'):format(check.command, verdict, check.note, age))
    end
  end
  for _, step in ipairs(status.staged.outcomes or {}) do
    if step.outcome ~= 'done' then
      table.insert(
        lines,
        (' step %-2d %s. %s'):format(step.step, step.outcome:gsub('_', ' '), step.note)
      )
    end
  end
  return vim.tbl_map(message.one_line, lines)
end

---@param status plan.Status
---@return string
local function advice(status)
  local is_held = vim.iter(status.staged.files):any(function(file)
    return file.held ~= nil
  end)
  return status.phase == 'working' and 'Working · %s · :Plan cancel'
    or not status.staged.preview and 'Review · %s · :Plan accept | reject | rework'
    or status.staged.stale and 'Stale · %s · :Plan preview builds the difference'
    or is_held and 'Preview · %s · :Plan exit sends it to review'
    or 'Preview · %s · :Plan exit | rework'
end

---@param workspace plan.Workspace
---@return plan.DiffView
local function create(workspace)
  if view then
    M.close(view.workspace)
  end
  local origin = api.nvim_get_current_win()
  vim.cmd('tab split')
  local before, buffer = api.nvim_get_current_win(), api.nvim_get_current_buf()
  local after = api.nvim_open_win(buffer, true, { split = 'right' })
  local list = api.nvim_open_win(buffer, false, { split = 'below', win = -1 })
  view = {
    workspace = workspace,
    tab = api.nvim_get_current_tabpage(),
    origin = origin,
    windows = { before = before, after = after, list = list },
    changes = {},
    index = 1,
  }
  return view
end

---Stays on the file that it showed, or else goes to `path`, or to the first that is held.
---@param shown plan.DiffView
---@param changes plan.Change[]
---@param path? string
local function draw(shown, changes, path)
  local status, earlier =
    assert(shown.workspace.status, 'a draft has a status'), shown.changes[shown.index] or {}
  local lines = listing(changes, status)
  shown.changes, shown.id = changes, status.staged.id
  fill(
    shown,
    'list',
    lines,
    advice(status):format(status.staged.summary) .. ' · <Tab> next file · q closes'
  )
  local options = vim.wo[shown.windows.list][0]
  options.cursorline, options.winfixheight = true, true
  options.number, options.relativenumber = false, false
  api.nvim_win_set_height(shown.windows.list, math.min(#lines, 8) + 1)

  local function first(wanted)
    return (vim.iter(ipairs(changes)):find(function(_, change)
      return wanted(change)
    end))
  end
  local same = first(function(change)
    return change.path == (path or earlier.path)
  end)
  local change = changes[same]
  -- The user may be typing in it.
  if
    change
    and change.draftUri
    and change.draftUri == earlier.draftUri
    and change.before == earlier.before
  then
    shown.index = same
    return api.nvim_win_set_cursor(shown.windows.list, { same, 0 })
  end
  show(same or first(function(other)
    return other.held
  end) or 1)
end

---@param workspace plan.Workspace
---@param on_changes fun(changes: plan.Change[])
local function fetch(workspace, on_changes)
  workspace:request('plan/changes', vim.empty_dict(), function(changes)
    if changes and #changes > 0 and vim.tbl_get(workspace, 'status', 'staged') then
      on_changes(changes)
    end
  end)
end

---@param workspace plan.Workspace
---@return plan.DiffView?
local function view_of(workspace)
  return intact() and assert(view).workspace == workspace and view or nil
end

---@param workspace plan.Workspace
---@param path? string The file to show.
function M.open(workspace, path)
  fetch(workspace, function(changes)
    local shown = view_of(workspace) or create(workspace)
    api.nvim_set_current_tabpage(shown.tab)
    draw(shown, changes, path)
  end)
end

---Brings an open diff up to date.
---@param workspace plan.Workspace
---@return boolean is_open
function M.refresh(workspace)
  if view_of(workspace) then
    fetch(workspace, function(changes)
      local shown = view_of(workspace)
      if shown then
        draw(shown, changes)
      end
    end)
  end
  return view_of(workspace) ~= nil
end

---Opens the diff, unless the user is typing.
---@param workspace plan.Workspace
function M.offer(workspace)
  if panel.at_rest() then
    M.open(workspace)
  elseif not M.refresh(workspace) then
    message.info('The changes are ready. :Plan diff shows them.')
  end
end

---While the user is in the diff: the draft that they see, its file, and their line on its right side.
---@return { draft: string, path: string, line: integer }?
function M.here()
  local shown = intact()
  if not shown or api.nvim_get_current_tabpage() ~= shown.tab then
    return nil
  end
  local line = api.nvim_win_get_cursor(shown.windows.after)[1]
  return { draft = shown.id, path = shown.changes[shown.index].path, line = line }
end

return M
