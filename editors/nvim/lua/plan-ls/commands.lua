-- `:Plan`: its subcommands, their arguments and their completion.

local execute = require('plan-ls.actions').execute
local diff = require('plan-ls.diff')
local message = require('plan-ls.message')
local pages = require('plan-ls.pages')
local prompts = require('plan-ls.prompts')
local workspaces = require('plan-ls.workspace')

local api = vim.api

local M = {}

---@class plan.Call
---@field workspace plan.Workspace
---@field status plan.Status
---@field name string The subcommand.
---@field text string All that follows it.
---@field location? lsp.Location The range.
---@field plan_id? string The plan in the current buffer.
---@field here? { draft: string, path: string, line: integer } Where the user is in the diff.

---@class plan.Subcommand
---@field run fun(call: plan.Call)
---@field complete? string[]|fun(status: plan.Status?, typed: string): string[]

local MODES = { 'pair', 'execute' }

---@param text string?
---@return any
local function or_null(text)
  return text and text ~= '' and text or vim.NIL
end

---Passes what follows the subcommand as its one argument.
---@param call plan.Call
local function forward(call)
  execute(call.workspace, 'plan.' .. call.name, call.text ~= '' and { call.text } or {})
end

---Passes text, asking for it if none was typed, with the range.
---@param prompt string
---@return fun(call: plan.Call)
local function with_text(prompt)
  return function(call)
    local function send(text)
      execute(call.workspace, 'plan.' .. call.name, { or_null(text), call.location })
    end
    -- In a page, the message is what was typed there.
    local written = call.name == 'send' and pages.kind(api.nvim_buf_get_name(0))
    if call.text ~= '' or written then
      send(call.text)
    else
      prompts.input(prompt, send)
    end
  end
end

---Names the plan that the user is looking at, so that no other is built in its place. It carries no
---revision: the text to build is the buffer's, which is sent first. From the diff, only the code
---that it shows may land.
---@param call plan.Call
---@return table?
local function this_plan(call)
  local id = call.plan_id or call.status.planId
  return id and { planId = id, draft = call.here and call.here.draft }
end

---@param status plan.Status?
---@return plan.Staged
local function staged(status)
  return status and status.staged or { preview = false, files = {} }
end

---@param status plan.Status?
---@return string[]
local function parts(status)
  local found = { 'all', 'hunk', 'file', unpack(vim.tbl_map(tostring, staged(status).steps or {})) }
  for _, file in ipairs(staged(status).files) do
    table.insert(found, file.path)
  end
  return found
end

---`hunk` and `file` are those under the cursor in the diff, and a range there is the hunks in it.
---@param call plan.Call
---@param part string
---@return string|integer
local function part_meant(call, part)
  local here, range = call.here, call.location and call.location.range
  if here and range and part == '' then
    return ('./%s:%d-%d'):format(here.path, range.start.line + 1, range['end'].line)
  elseif here and part == 'hunk' then
    return ('./%s:%d'):format(here.path, here.line)
  elseif here and part == 'file' then
    return './' .. here.path
  end
  return tonumber(part:match('^%d+$')) or or_null(part)
end

---@param call plan.Call
local function decide(call)
  -- A path may hold spaces, so look for a known part before taking the first word.
  local part = vim.iter(parts(call.status)):find(function(known)
    return vim.startswith(call.text .. ' ', known .. ' ')
  end) or call.text:match('^%S*')
  local reason = vim.trim(call.text:sub(#part + 1))
  local arguments = { part_meant(call, part), or_null(reason), call.here and this_plan(call) }
  execute(call.workspace, 'plan.' .. call.name, arguments)
end

---@param call plan.Call
local function reopen(call)
  call.text = call.text == '' and call.plan_id or call.text
  forward(call)
end

---@param typed string
---@return string[]
local function files(_, typed)
  return vim.fn.getcompletion(typed, 'file')
end

---@type table<string, plan.Subcommand>
local subcommands = {
  enter = { run = with_text('Task: ') },
  send = { run = with_text('Message: ') },
  ['do'] = { run = with_text('Change: ') },
  ask = { run = with_text('Question: ') },
  rework = { run = with_text('Rework: ') },
  approve = {
    run = function(call)
      execute(
        call.workspace,
        'plan.exit',
        { vim.NIL, vim.NIL, or_null(call.text), this_plan(call) }
      )
    end,
  },
  edit = {
    run = forward,
    complete = function(status)
      return vim.tbl_map(function(file)
        return file.path
      end, staged(status).files)
    end,
  },
  switch = {
    run = function(call)
      prompts.switch(call.workspace, function(id)
        execute(call.workspace, 'plan.resume', { id })
      end)
    end,
  },
  ahead = { run = forward, complete = { 'on', 'off' } },
  answer = {
    run = function(call)
      prompts.answer(call.workspace)
    end,
  },
  exit = {
    complete = MODES,
    run = function(call)
      local mode, steps = call.text:match('^(%S*)%s*(.*)$')
      if not vim.list_contains(MODES, mode) then
        mode, steps = nil, call.text
      end
      if call.plan_id and call.plan_id ~= call.status.planId then
        execute(call.workspace, 'plan.resume', { call.plan_id })
      end
      execute(call.workspace, 'plan.exit', { or_null(mode), or_null(steps), this_plan(call) })
    end,
  },
  test = {
    run = function(call)
      if call.plan_id and call.plan_id ~= call.status.planId then
        execute(call.workspace, 'plan.resume', { call.plan_id })
      end
      prompts.allow_checks(call.workspace, function(checks)
        local extras = vim.tbl_extend('force', this_plan(call) or {}, { allowChecks = checks })
        execute(call.workspace, 'plan.exit', { next(extras) and extras or nil })
      end)
    end,
  },
  ['allow-file'] = {
    complete = files,
    run = function(call)
      execute(call.workspace, 'plan.allowFile', { or_null(call.text) })
    end,
  },
  preview = {
    run = function(call)
      execute(call.workspace, 'plan.preview', { or_null(call.text), this_plan(call) })
    end,
  },
  accept = { run = decide, complete = parts },
  reject = { run = decide, complete = parts },
  diff = {
    run = function(call)
      if call.text == '' and call.status.staged then
        execute(call.workspace, 'plan.show', { 'diff' })
      else
        forward(call)
      end
    end,
  },
  cycle = {
    run = function(call)
      local command, mode = unpack(({
        plan = { 'plan.leave', 'pair' },
        pair = { 'plan.mode', 'execute' },
        execute = { 'plan.enter' },
      })[call.status.mode])
      execute(call.workspace, command, { mode })
    end,
  },
  status = {
    run = function(call)
      local status = call.status
      local facts = require('plan-ls.panel').facts(status)
      local tokens = status.tokens or { input = 0, output = 0 }
      table.insert(facts, ('%d tokens in, %d out'):format(tokens.input, tokens.output))
      if status.cost then
        table.insert(facts, ('about $%.2f'):format(status.cost))
      end
      if status.context and status.context.size then
        local percent = math.floor(100 * status.context.used / status.context.size)
        table.insert(facts, ('context %d%% full'):format(percent))
      end
      local lines = {
        ('Mode: %s, %s.'):format(status.mode, status.phase),
        table.concat(facts, ' · '),
        status.error,
      }
      message.info(table.concat(lines, '\n'))
    end,
  },
  model = {
    run = function(call)
      if call.text ~= '' then
        return forward(call)
      end
      call.workspace:request('plan/models', vim.empty_dict(), function(choices)
        -- With none to offer, the server's refusal says how to get one.
        if not choices or #choices == 0 then
          return forward(call)
        end
        local labels = vim.tbl_map(function(choice)
          return choice.name .. (choice.detail and '  ' .. choice.detail or '')
        end, choices)
        prompts.select('Model', labels, function(index)
          execute(call.workspace, 'plan.model', { choices[index].name })
        end)
      end)
    end,
  },
  profile = {
    complete = function(status)
      return status and status.profiles or {}
    end,
    run = function(call)
      local names = { '(none)', unpack(call.status.profiles or {}) }
      if call.text ~= '' then
        return forward(call)
      end
      prompts.select('Profile', names, function(index)
        execute(call.workspace, 'plan.profile', { index > 1 and names[index] or nil })
      end)
    end,
  },
  show = { run = forward, complete = { 'plan', 'conversation', 'diff' } },
  leave = { run = forward, complete = MODES },
  mode = { run = forward, complete = MODES },
  resume = { run = reopen, complete = files },
  fork = { run = reopen, complete = files },
  export = { run = forward, complete = files },
}

---Subcommands are also the server's own commands, so that one it gains needs no change here.
---@param workspace plan.Workspace?
---@return string[]
local function names(workspace)
  local found = vim.tbl_keys(subcommands)
  vim.list_extend(found, {
    'cancel',
    'changes',
    'clear',
    'critique',
    'fix',
    'history',
    'redo',
    'restore',
    'revoke',
    'undo',
    'verify',
  })
  for command in pairs(workspace and workspace.client and workspace.client.commands or {}) do
    table.insert(found, command:match('^plan%.(%l+)$'))
  end
  table.sort(found)
  return vim.list.unique(found)
end

---@param typed vim.api.keyset.create_user_command.command_args
function M.run(typed)
  local buffer = api.nvim_get_current_buf()
  local workspace = workspaces.of(buffer)
  local name, text = vim.trim(typed.args):match('^(%S*)%s*(.*)$')
  local location = typed.range > 0
      and (vim.bo[buffer].buftype == '' or pages.kind(api.nvim_buf_get_name(buffer)) == 'draft')
      and api.nvim_buf_get_name(buffer) ~= ''
      and {
        uri = vim.uri_from_bufnr(buffer),
        range = {
          start = { line = typed.line1 - 1, character = 0 },
          ['end'] = { line = typed.line2, character = 0 },
        },
      }
    or nil
  local here = diff.here()
  workspace:start(function()
    local status = workspace.status or { mode = 'plan', phase = 'idle' }
    if name == '' then
      name = status.planId and not location and 'show' or 'enter'
    elseif not vim.list_contains(names(workspace), name) then
      return message.warn(
        (':Plan has no "%s". To start a plan, use :Plan enter TASK.'):format(name)
      )
    end
    local run = subcommands[name] and subcommands[name].run or forward
    run({
      workspace = workspace,
      status = status,
      name = name,
      text = text,
      location = location,
      here = here,
      plan_id = api.nvim_buf_is_valid(buffer) and pages.plan_id(buffer) or nil,
    })
  end)
end

---@param line string The command line up to the cursor.
---@return string[]
function M.complete(line)
  local workspace = workspaces.of(api.nvim_get_current_buf())
  local name, space, typed = line:match('Pl?a?n?%s+(%S*)(%s*)(.*)$')
  local found = subcommands[name] and subcommands[name].complete or {}
  if space == '' then
    found, typed = names(workspace), name
  elseif type(found) == 'function' then
    found = found(workspace.status, typed)
  end
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, typed)
  end, found --[[@as string[] ]])
end

return M
