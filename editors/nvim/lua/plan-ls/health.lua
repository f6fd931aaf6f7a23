-- `:checkhealth plan-ls`.

local program = require('plan-ls.program')

local M = {}

local function check_settings()
  local given, defaults = vim.g.plan_ls or {}, require('plan-ls.settings').defaults
  if type(given) ~= 'table' then
    return vim.health.warn('vim.g.plan_ls is not a table', 'See :help plan-ls-settings')
  end
  for key, value in pairs(given) do
    if type(value) ~= type(defaults[key]) then
      local fault = defaults[key] == nil and 'is no setting' or 'must be true or false'
      vim.health.warn(('vim.g.plan_ls.%s %s'):format(key, fault), 'See :help plan-ls-settings')
    end
  end
end

---@param command string[]
local function check_version(command)
  -- The command may be a wrapper with arguments of its own.
  local asking = vim.tbl_filter(function(word)
    return word ~= '--stdio'
  end, command)
  table.insert(asking, '--version')
  local ran, result = pcall(function()
    return vim.system(asking, { text = true }):wait(10000)
  end)
  local version = ran and result and (result.stdout or ''):match('^plan%-ls (%S+)')
  if not version then
    local said = ran and result and result.stderr or result or ''
    local fault = ('`%s` gave no version. %s'):format(table.concat(asking, ' '), said)
    vim.health.error(vim.trim(fault), program.install)
  elseif version == program.version then
    vim.health.ok('The program and the plugin are both version ' .. version)
  else
    local fault = 'The program is version %s, and the plugin %s'
    local older = vim.version.parse(version) and vim.version.lt(version, program.version)
    local advice = older and 'Update the program. ' .. program.install or 'Update the plugin'
    vim.health.warn(fault:format(version, program.version), advice)
  end
end

function M.check()
  vim.health.start('Plugin')
  if vim.fn.has('nvim-0.12') == 0 then
    return vim.health.error('This Neovim is too old', 'Install Neovim 0.12 or later')
  end
  check_settings()
  local command, fault = program.command()
  if not command then
    return vim.health.error(fault --[[@as string]])
  end
  vim.health.ok('Program: ' .. command[1])
  check_version(command)
  for root, workspace in vim.spairs(require('plan-ls.workspace').all) do
    if workspace.client then
      local version = vim.tbl_get(workspace.client, 'server_info', 'version')
      vim.health.ok(('Version %s serves %s'):format(version, root))
    elseif workspace.mismatch then
      vim.health.error(workspace.mismatch)
    elseif workspace.stopped then
      vim.health.warn('The server for ' .. root .. ' has stopped', ':Plan starts it again')
    end
  end
  vim.health.info('Log: ' .. vim.lsp.log.get_filename())
  -- Not run from here: it sends the model a request, which may cost money or take minutes.
  vim.health.info('To check the config and the model, run `plan-ls doctor` in a terminal')
end

return M
