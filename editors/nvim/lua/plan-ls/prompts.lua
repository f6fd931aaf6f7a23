-- Asks the user through `vim.ui`. A dismissed prompt does nothing.

local message = require('plan-ls.message')
local panel = require('plan-ls.panel')

local api = vim.api

local M = {}

---@param prompt string
---@param on_text fun(text: string)
function M.input(prompt, on_text)
  vim.ui.input({ prompt = prompt }, function(text)
    -- Clears the built-in prompt, which the next message would otherwise stack on.
    vim.cmd.redraw()
    if text then
      on_text(vim.trim(text))
    end
  end)
end

---@param prompt string
---@param labels string[]
---@param on_choice fun(index: integer)
function M.select(prompt, labels, on_choice)
  local options = { prompt = message.one_line(prompt), format_item = message.one_line }
  vim.ui.select(labels, options, function(_, index)
    vim.cmd.redraw()
    if index then
      on_choice(index)
    end
  end)
end

---@param uris string[]
---@param on_saved fun()
function M.save(uris, on_saved)
  M.select('Save them and go on?', { 'Save', 'Cancel' }, function(index)
    if index == 1 then
      for _, uri in ipairs(uris) do
        api.nvim_buf_call(vim.uri_to_bufnr(uri), function()
          vim.cmd('silent write')
        end)
      end
      on_saved()
    end
  end)
end

---@param question string
---@param details string[]
---@return string
local function with_details(question, details)
  for number, detail in ipairs(details) do
    -- A mark between two commands would read as a part of one.
    question = question .. (#details > 1 and (' (%d) '):format(number) or ' ') .. detail
  end
  return question
end

---The answer carries the revision, so that it cannot serve for a later consent.
---@param workspace plan.Workspace
---@param status plan.Status
local function consent(workspace, status)
  -- A picker may cut its title short; the conversation shows every line.
  panel.show(workspace, status.conversationUri, false)
  local choices = status.consent.choices
  local labels = vim.tbl_map(function(choice)
    return choice.label
  end, choices)
  M.select(with_details(status.consent.question, status.consent.details), labels, function(index)
    local shown = { planId = status.planId, revision = status.revision }
    require('plan-ls.actions').execute(workspace, 'plan.accept', { choices[index].id, shown })
  end)
end

---Shows the checks that need a consent, and gives those that the user allows.
---@param workspace plan.Workspace
---@param on_allowed fun(checks: string[]?)
function M.allow_checks(workspace, on_allowed)
  workspace:request('workspace/executeCommand', { command = 'plan.status' }, function(status)
    if not status then
      return
    end
    local checks = status.checksToAllow or {}
    if #checks == 0 then
      on_allowed(nil)
      return
    end
    local prompt = with_details('Let this run in the sandbox, from now on?', checks)
    M.select(prompt, { 'Test and build', 'Cancel' }, function(index)
      if index == 1 then
        on_allowed(checks)
      end
    end)
  end)
end

---Asks for the open consent, or goes through the questions and sends the answers as one message.
---@param workspace plan.Workspace
function M.answer(workspace)
  if vim.tbl_get(workspace, 'status', 'consent') then
    return consent(workspace, workspace.status)
  end
  local questions = vim.tbl_get(workspace, 'status', 'questions') or {}
  if #questions == 0 then
    return message.info('No question is open.')
  end
  local answers = {}
  local function ask(number)
    local question = questions[number]
    if not vim.deep_equal(questions, vim.tbl_get(workspace, 'status', 'questions')) then
      return message.warn('That question is no longer open, so the answer was not sent.')
    elseif not question then
      local text = table.concat(answers, '\n')
      return require('plan-ls.actions').execute(workspace, 'plan.send', { text })
    end
    local function answered(text)
      if text ~= '' then
        answers[number] = #questions == 1 and text or question.question .. ' ' .. text
        ask(number + 1)
      end
    end
    local labels = vim.list_extend(vim.list_slice(question.options), { 'Something else…' })
    M.select(question.question, labels, function(index)
      if index < #labels then
        answered(labels[index])
      else
        M.input('Answer: ', answered)
      end
    end)
  end
  ask(1)
end

---Asks at once only if the user is watching the plan: a prompt would take keys meant for the code.
---@param workspace plan.Workspace
function M.offer_questions(workspace)
  vim.schedule(function()
    if panel.at_rest() and panel.kind_in(0) then
      vim.cmd.redraw()
      M.answer(workspace)
    else
      message.info('A question waits for you. :Plan answer shows it.')
    end
  end)
end

---Once for each user, and not as a prompt, which would take the keys of someone who is reading.
function M.mention_building_ahead()
  local mark =
    vim.fs.joinpath(vim.fn.stdpath('state') --[[@as string]], 'plan-ls', 'ahead-mentioned')
  if not vim.uv.fs_stat(mark) then
    vim.fn.mkdir(vim.fs.dirname(mark), 'p', '0700')
    vim.fn.writefile({}, mark)
    message.info('The plan is ready. With :Plan ahead on, it is built while you read.')
  end
end

---Picks one of the open plans.
---@param workspace plan.Workspace
---@param on_plan fun(id: string)
function M.switch(workspace, on_plan)
  workspace:request('workspace/executeCommand', { command = 'plan.status' }, function(status)
    local plans = status and status.plans or {}
    if #plans == 0 then
      return message.info('No plan is open. :Plan history lists the earlier ones.')
    end
    local labels = vim.tbl_map(function(plan)
      return ('%s (%s)'):format(plan.title, plan.offer and 'ready' or plan.phase)
    end, plans)
    M.select('Switch to', labels, function(index)
      on_plan(plans[index].planId)
    end)
  end)
end

---Picks one of the workspace's plans.
---@param workspace plan.Workspace
---@param on_plan fun(id: string)
function M.history(workspace, on_plan)
  workspace:request('plan/history', vim.empty_dict(), function(plans)
    if not plans then
      return
    elseif #plans == 0 then
      return message.info('This workspace has no plans yet. :Plan enter starts one.')
    end
    local labels = vim.tbl_map(function(plan)
      local marks = (plan.forked and ' (fork)' or '') .. (plan.archived and ' (archived)' or '')
      return ('%s  %s%s'):format(plan.updated:sub(1, 10), plan.title or plan.id, marks)
    end, plans)
    M.select('Resume a plan', labels, function(index)
      on_plan(plans[index].id)
    end)
  end)
end

return M
