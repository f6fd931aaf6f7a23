-- The plugin's settings, from `vim.g.plan_ls`.

local M = {}

---@class plan.Settings
M.defaults = {
  ---Start the server with the first file, for its code actions, instead of with the first `:Plan`.
  autostart = true,
  ---After a change set, save the buffers that held no unsaved work.
  save = true,
}

---@return plan.Settings
function M.get()
  local given = vim.g.plan_ls
  return vim.tbl_extend('force', M.defaults, type(given) == 'table' and given or {})
end

return M
