-- Finds the server's program, and tells whether it goes with this plugin.

local M = {}

---The release of plan-ls that this plugin is part of.
M.version = '0.1.0'

---The `planProtocol` that this plugin is written to.
M.protocol = 1

M.install = 'Install it from a release with uv, pipx or npm, or with `cargo install` '
  .. "(see docs/install.md), or name it with vim.lsp.config('plan-ls', { cmd = { PATH, '--stdio' } })."

---PATH, and then the folders that uv, pipx, Cargo and npm install into. Those are missing from it in
---a Neovim that the desktop started, or one that is older than the install.
---@return string[]
local function folders()
  local env, windows = vim.env, vim.fn.has('win32') == 1
  local home = windows and env.USERPROFILE or env.HOME or ''
  local found = vim.split(env.PATH or '', windows and ';' or ':')
  table.insert(found, env.UV_TOOL_BIN_DIR)
  table.insert(found, env.PIPX_BIN_DIR)
  table.insert(found, env.XDG_BIN_HOME)
  table.insert(found, home .. '/.local/bin')
  table.insert(found, (env.CARGO_HOME or home .. '/.cargo') .. '/bin')
  if windows then
    table.insert(found, env.APPDATA and env.APPDATA .. '/npm')
  else
    vim.list_extend(found, { '/opt/homebrew/bin', '/usr/local/bin' })
  end
  return found
end

---A bare name is never looked for in the current folder, as it would be on Windows or with `.` in
---PATH: a repository must not choose the program.
---@param name string
---@return string?
local function locate(name)
  local candidates = { vim.fs.normalize(name) }
  if not name:find('[/\\]') then
    candidates = vim.tbl_map(function(folder)
      return vim.fn.isabsolutepath(folder) == 1 and vim.fs.joinpath(folder, name) or ''
    end, folders())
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

---Why this plugin cannot use a server, if it cannot.
---@param client vim.lsp.Client
---@return string?
function M.mismatch(client)
  local protocol = vim.tbl_get(client.server_capabilities, 'experimental', 'planProtocol')
  if protocol ~= M.protocol then
    local text = 'plan-ls %s speaks protocol %s, and this plugin %d. Update both to one version.'
    local version = vim.tbl_get(client, 'server_info', 'version') or '(unknown version)'
    return text:format(version, protocol or 'none', M.protocol)
  end
end

return M
