-- Finds the server's program.

local M = {}

---The `planProtocol` that this plugin is written to.
M.protocol = 1

M.install = 'Install it with `cargo install --locked --path server/plan-ls` in its repository, '
  .. "or name it with vim.lsp.config('plan-ls', { cmd = { PATH, '--stdio' } })."

---A bare name is never looked for in the current folder, as it would be on Windows or with `.` in
---PATH: a repository must not choose the program.
---@param name string
---@return string?
local function locate(name)
  local candidates = { vim.fs.normalize(name) }
  if not name:find('[/\\]') then
    local folders = vim.split(vim.env.PATH or '', vim.fn.has('win32') == 1 and ';' or ':')
    candidates = vim.tbl_map(function(folder)
      return vim.fn.isabsolutepath(folder) == 1 and vim.fs.joinpath(folder, name) or ''
    end, folders)
  end
  for _, candidate in ipairs(candidates) do
    if vim.fn.executable(candidate) == 1 then
      return vim.fn.exepath(candidate)
    end
  end
end

---The command that starts the server, or else why there is none.
---@return string[]? command
---@return string? fault
function M.command()
  local command = vim.lsp.config['plan-ls'].cmd
  if type(command) ~= 'table' or type(command[1]) ~= 'string' then
    return nil, "The `cmd` of plan-ls must be a list, such as { 'plan-ls', '--stdio' }."
  end
  local path = locate(command[1])
  if not path then
    return nil, ('The program `%s` was not found. %s'):format(command[1], M.install)
  end
  return { path, unpack(command, 2) }
end

return M
