-- One server per workspace: which buffers are whose, and starting, losing and restarting it.

local message = require('plan-ls.message')
local program = require('plan-ls.program')
local root = require('plan-ls.root')

local api = vim.api

---A server that stops twice within this many seconds is not restarted unasked.
local CRASH_LOOP = 60

---@class plan.Workspace
---@field root string
---@field client? vim.lsp.Client Set while its server is ready.
---@field waiting? fun(client: vim.lsp.Client)[] Set while its server starts.
---@field status? plan.Status
---@field progress? string What the model is doing.
---@field previewing? boolean The running work is a preview, to be shown when it ends.
---@field asked_from? string Where the cursor was at the last command.
---@field mismatch? string Why the server that last started was not used.
---@field stopped? integer When its server last ended. From then on, only a command starts one.
local Workspace = {}
Workspace.__index = Workspace

local M = {}

---@type table<string, plan.Workspace>
M.all = {}

---The workspace that a buffer was given to.
---@param buffer integer
---@return plan.Workspace?
function M.attached(buffer)
  return M.all[vim.b[buffer].plan_root]
end

---@param buffer integer
---@return plan.Workspace
function M.of(buffer)
  local folder = vim.b[buffer].plan_root or root.of(buffer)
  M.all[folder] = M.all[folder] or setmetatable({ root = folder }, Workspace)
  return M.all[folder]
end

---Shows a file to every server that could read or change it.
---@param buffer integer
function M.notice(buffer)
  if not root.file_of(buffer) then
    return
  end
  local own = M.of(buffer)
  local wanted = not own.stopped and require('plan-ls.settings').get().autostart
  if wanted and not own.client and not root.too_wide(own.root) and program.command() then
    own:start()
  end
  for _, workspace in pairs(M.all) do
    workspace:attach(buffer)
  end
end

---Attaches a buffer if it is one of this workspace's files or pages.
---@param buffer integer
function Workspace:attach(buffer)
  local file = root.file_of(buffer)
  if not self.client or not (file or vim.b[buffer].plan_page) then
    return
  end
  if M.of(buffer) == self then
    vim.b[buffer].plan_root = self.root
  elseif not (file and vim.fs.relpath(self.root, file)) then
    return
  end
  vim.lsp.buf_attach_client(buffer, self.client.id)
end

---Sends the typing that Neovim holds back. Any notification does, and servers ignore a `$/` one.
function Workspace:flush()
  if self.client then
    ---@diagnostic disable-next-line: param-type-mismatch
    self.client:notify('$/flush', vim.empty_dict())
  end
end

---Spells the commands in a message of the server's as they are typed here.
---@param text string
---@return string
function Workspace:reword(text)
  return (
    text:gsub('%f[%w./-]plan%.(%a+)', function(name)
      local typed = name:gsub('%u', '-%0'):lower()
      return self.client and self.client.commands['plan.' .. name] and ':Plan ' .. typed
    end)
  )
end

---Asks the server, which is started if need be. A refusal is shown to the user.
---@param method string
---@param params table
---@param on_answer? fun(result: any, refusal: lsp.ResponseError?)
function Workspace:request(method, params, on_answer)
  self:start(function(client)
    -- With no buffer named, Neovim first sends the pending changes of all of them.
    client:request(method --[[@as any]], params, function(refusal, result)
      if refusal then
        message.warn(self:reword(refusal.message))
      end
      if on_answer then
        on_answer(require('plan-ls.handlers').without_nulls(result), refusal)
      end
    end)
  end)
end

---@private
---@param client vim.lsp.Client
function Workspace:ready(client)
  local waiting = self.waiting or {}
  self.waiting = nil
  self.mismatch = program.mismatch(client)
  if self.mismatch then
    message.warn(self.mismatch)
    client:stop(true)
    return
  end
  self.client = client
  -- Code actions and lenses then behave like `:Plan`.
  for _, name in ipairs(client.server_capabilities.executeCommandProvider.commands) do
    client.commands[name] = function(command)
      require('plan-ls.actions').execute(self, name, command.arguments)
    end
  end
  for _, buffer in ipairs(api.nvim_list_bufs()) do
    self:attach(buffer)
  end
  self:request('workspace/executeCommand', { command = 'plan.status' }, function(status)
    if status and not self.status then
      require('plan-ls.handlers').status(self, status)
    end
    for _, callback in ipairs(waiting) do
      callback(client)
    end
  end)
end

---@private
---@param crashed boolean
---@param how string
function Workspace:lost(crashed, how)
  local again = self.client and os.time() - (self.stopped or 0) > CRASH_LOOP
  self.client, self.waiting, self.progress, self.stopped = nil, nil, nil, os.time()
  require('plan-ls.handlers').status(self, nil)
  if not crashed then
    return
  end
  local next_step = again and 'It was restarted' or 'The next :Plan starts it again'
  message.warn(
    ("plan-ls stopped (%s). %s, and an open plan's text is kept. For its log, see :checkhealth plan-ls."):format(
      how,
      next_step
    )
  )
  if again then
    self:start()
  end
end

---Calls back once the server is ready. If it cannot start, the user is told instead.
---@param callback? fun(client: vim.lsp.Client)
function Workspace:start(callback)
  if self.client then
    return callback and callback(self.client)
  elseif self.waiting then
    self.waiting[#self.waiting + 1] = callback
    return
  end
  if root.too_wide(self.root) then
    return message.warn('No project is open. Use :cd to go to one, or open one of its files.')
  end
  local command, fault = program.command()
  if not command then
    return message.warn(fault --[[@as string]])
  end
  self.waiting = { callback }

  local config = vim.deepcopy(vim.lsp.config['plan-ls']) --[[@as vim.lsp.ClientConfig]]
  local client_id ---@type integer?
  config.root_dir = self.root
  config.handlers =
    vim.tbl_extend('keep', require('plan-ls.handlers').of(self), config.handlers or {})
  config.init_options = {
    virtualDocuments = true,
    ownPrompts = true,
    multilineMessages = true,
    settings = vim.tbl_get(config, 'settings', 'plan-ls'),
  }
  config.on_init = vim.iter({ config.on_init }):flatten():totable()
  table.insert(config.on_init --[[@as table]], function(client)
    client_id = client.id
    self:ready(client)
  end)
  config.cmd = function(dispatchers)
    local function on_exit(code, signal)
      local client = client_id and vim.lsp.get_client_by_id(client_id)
      ---@diagnostic disable-next-line: invisible
      local crashed = not (client and client._is_stopping)
      vim.schedule(function()
        if vim.v.exiting == vim.NIL then
          self:lost(crashed, signal == 0 and 'exit code ' .. code or 'signal ' .. signal)
        end
      end)
      -- Told of a failure, Neovim would add a message of its own, which waits for a key.
      dispatchers.on_exit(0, 0)
    end
    local ours = vim.tbl_extend('force', dispatchers, { on_exit = on_exit })
    return vim.lsp.rpc.start(command, ours, { cwd = self.root, env = config.cmd_env })
  end
  local function never()
    return false
  end
  local started, id = pcall(vim.lsp.start, config, { attach = false, reuse_client = never })
  if not (started and id) then
    self.waiting, self.stopped = nil, os.time()
    message.warn(('%s could not be started. See :checkhealth plan-ls.'):format(command[1]))
  end
end

return M
