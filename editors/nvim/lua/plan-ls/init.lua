-- What a user's configuration may call. Nothing here starts a server.

local M = {}

---@class plan.Question
---@field question string
---@field options string[]

---@class plan.Staged
---@field id? string
---@field preview boolean
---@field stale? boolean
---@field summary? string
---@field outcomes? { step: integer, outcome: string, note: string }[]
---@field steps? integer[]
---@field files { path: string, action: string, held?: string }[]

---The fields that the plugin reads; docs/protocol.md has them all.
---@class plan.Status
---@field mode 'plan'|'pair'|'execute'
---@field consent? { question: string, details: string[], choices: { id: string, label: string }[] }
---@field checksToAllow? string[]
---@field phase 'idle'|'working'|'asking'|'review'
---@field error? string
---@field planId? string
---@field revision? string
---@field plan? string
---@field planUri? string
---@field conversationUri? string
---@field contract? string
---@field questions? plan.Question[]
---@field staged? plan.Staged
---@field checks? { command: string, verdict: string, note: string, outdated: boolean }[]
---@field plans? { planId: string, title: string, phase: string, offer: boolean }[]
---@field canContinue? boolean
---@field ahead? boolean
---@field buildingAhead? boolean
---@field tokens? { input: integer, output: integer }
---@field profile? string
---@field profiles? string[]
---@field cost? number In US dollars.
---@field context? { used: integer, size?: integer }
---@field model? string

---The status of the current buffer's workspace, while its server runs.
---@return plan.Status?
function M.status()
  local workspaces = package.loaded['plan-ls.workspace']
  local workspace = workspaces and workspaces.attached(vim.api.nvim_get_current_buf())
  return workspace and workspace.status
end

---The mode, and the phase unless it is idle: "PLAN working". It holds no text of a model's, so it
---is safe in a statusline that evaluates its items.
---@return string
function M.statusline()
  local status = M.status()
  if not status then
    return ''
  end
  return status.mode:upper() .. (status.phase == 'idle' and '' or ' ' .. status.phase)
end

return M
