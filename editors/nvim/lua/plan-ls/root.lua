-- Which folder is a buffer's workspace.

local api = vim.api

local M = {}

---The path of a loaded, ordinary file.
---@param buffer integer
---@return string?
function M.file_of(buffer)
  local name = api.nvim_buf_is_loaded(buffer) and api.nvim_buf_get_name(buffer) or ''
  return name ~= '' and vim.bo[buffer].buftype == '' and not name:find('^%a[%w+.-]+://') and name
    or nil
end

---A model must not be given all of the user's files because Neovim happened to start there.
---@param folder string
---@return boolean
function M.too_wide(folder)
  local home = vim.fs.normalize(vim.uv.os_homedir() or '/')
  return vim.fs.dirname(folder) == folder
    or vim.fs.relpath(folder, vim.uv.fs_realpath(home) or home) ~= nil
end

---@param path string
---@return string?
local function project_of(path)
  local found = vim.fs.root(path, vim.lsp.config['plan-ls'].root_markers or {})
  return found and not M.too_wide(found) and found or nil
end

---The project of the current folder has all its files, those of nested repositories too, and the
---files that belong to no project.
---@param buffer integer
---@return string
function M.of(buffer)
  local folder, file = vim.fs.normalize(vim.fn.getcwd(), { expand_env = false }), M.file_of(buffer)
  local project = project_of(folder)
  if not file or project and vim.fs.relpath(project, file) then
    return project or folder
  end
  return project_of(file) or project or M.too_wide(folder) and vim.fs.dirname(file) or folder
end

return M
