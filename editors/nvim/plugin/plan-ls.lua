-- All that runs at start-up. Every module loads on first use.

if vim.g.loaded_plan_ls then
  return
end
vim.g.loaded_plan_ls = true

local api = vim.api

if vim.fn.has('nvim-0.12') == 0 then
  api.nvim_create_user_command('Plan', function()
    vim.notify('plan-ls needs Neovim 0.12 or later. Update Neovim.', vim.log.levels.WARN)
  end, { nargs = '*', range = true })
  return
end

api.nvim_create_user_command('Plan', function(call)
  require('plan-ls.commands').run(call)
end, {
  desc = 'Plan a change with a model, then build it',
  nargs = '*',
  range = true,
  complete = function(_, line, column)
    return require('plan-ls.commands').complete(line:sub(1, column))
  end,
})

local mapped = 'accept answer ask cancel cycle diff do enter exit fix history preview redo reject '
  .. 'rework send show switch undo verify'
for name in mapped:gmatch('%S+') do
  api.nvim_set_keymap('n', '<Plug>(plan-' .. name .. ')', '<Cmd>Plan ' .. name .. '<CR>', {})
end
for _, name in ipairs({ 'accept', 'ask', 'do', 'enter', 'reject', 'rework', 'send' }) do
  local keys = ':Plan ' .. name .. '<CR>'
  api.nvim_set_keymap('x', '<Plug>(plan-' .. name .. ')', keys, { noremap = true, silent = true })
end

local group = api.nvim_create_augroup('plan-ls', {})

---@param buffer integer
local function notice(buffer)
  vim.schedule(function()
    require('plan-ls.workspace').notice(buffer)
  end)
end

-- Not FileType: the server must also see the files that have none.
api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufFilePost', 'BufWritePost' }, {
  group = group,
  callback = function(event)
    notice(event.buf)
  end,
})
if vim.v.vim_did_enter == 1 then
  -- Loaded late, by a plugin manager.
  notice(api.nvim_get_current_buf())
end

api.nvim_create_autocmd('BufReadCmd', {
  group = group,
  pattern = 'plan://*',
  callback = function(event)
    require('plan-ls.pages').load(event.buf)
  end,
})
