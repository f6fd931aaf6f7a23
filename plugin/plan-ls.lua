-- Neovim's package managers install a whole repository. This points Neovim at the plugin inside it.
local folder = debug.getinfo(1, 'S').source:match('^@(.*)plugin[/\\][^/\\]*$') .. 'editors/nvim'
vim.o.runtimepath = vim.o.runtimepath .. ',' .. vim.fn.escape(folder, ',')
dofile(folder .. '/plugin/plan-ls.lua')
