-- Tells the user something without a hit-enter prompt.

local api = vim.api

local M = {}

---@type integer?
local float

local function dismiss()
  if float then
    -- Refused from the command-line window; the next key tries again.
    if not api.nvim_win_is_valid(float) or pcall(api.nvim_win_close, float, true) then
      float = nil
    end
  end
end

---Shows all of a long message over the code, until the user moves on.
---@param text string
---@param highlight string
local function show_whole(text, highlight)
  local buffer = api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = 'wipe'
  local lines, width = vim.split(text, '\n'), 1
  for _, line in ipairs(lines) do
    width = math.max(width, vim.fn.strdisplaywidth(line))
  end
  -- In a wide window it keeps to the code's half, so that the conversation can still be read.
  local room = vim.o.columns >= 100 and math.floor(vim.o.columns / 2) or vim.o.columns
  api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
  local window = api.nvim_open_win(buffer, false, {
    relative = 'editor',
    anchor = 'SW',
    -- At the foot of the first window, which is the code's, and clear of any list below it.
    row = vim.fn.win_screenpos(1)[1] + vim.fn.winheight(1) - 1,
    col = 0,
    width = math.max(math.min(width, room - 2), 1),
    height = 1,
    style = 'minimal',
    border = 'rounded',
    focusable = false,
    noautocmd = true,
  })
  float = window
  vim.wo[window].wrap, vim.wo[window].linebreak = true, true
  vim.wo[window].winhighlight = 'NormalFloat:' .. highlight .. ',FloatBorder:' .. highlight
  api.nvim_win_set_height(window, api.nvim_win_text_height(window, {}).all)
  -- Not at once: the user may be in the middle of typing.
  vim.defer_fn(function()
    api.nvim_create_autocmd({ 'CursorMoved', 'CursorMovedI', 'CmdlineEnter', 'InsertEnter' }, {
      callback = function()
        if float == window then
          dismiss()
        end
        return float ~= window
      end,
    })
  end, 1500)
end

---@param text string
---@return string
function M.one_line(text)
  return (text:gsub('%s*%c[%s%c]*', ' '))
end

---@param text string
---@param level integer
local function show(text, level)
  text = table.concat(vim.tbl_map(M.one_line, vim.split(text, '\n', { trimempty = true })), '\n')
  if not debug.getinfo(vim.notify, 'S').source:find('vim/_core/editor') then
    -- The user has a notification plugin.
    vim.notify(text, level, { title = 'plan-ls' })
    return
  end
  dismiss()
  local highlight = level >= vim.log.levels.WARN and 'WarningMsg' or 'Normal'
  local is_long = text:find('\n') or vim.fn.strdisplaywidth(text) >= vim.v.echospace
  if is_long or api.nvim_get_mode().mode ~= 'n' then
    show_whole(text, highlight)
    vim.cmd.redraw()
  else
    -- Without the redraw, a second message would stack on the first and wait for a key.
    vim.cmd.redraw()
    api.nvim_echo({ { text, highlight } }, true, {})
  end
end

---@param text string
function M.info(text)
  show(text, vim.log.levels.INFO)
end

---@param text string
function M.warn(text)
  show(text, vim.log.levels.WARN)
end

return M
