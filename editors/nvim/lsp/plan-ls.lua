-- The defaults that `vim.lsp.config('plan-ls', { ... })` overrides.

---@type vim.lsp.Config
return {
  cmd = { 'plan-ls', '--stdio' },
  root_markers = { { '.git', '.jj', '.hg' }, '.plan-ls.toml' },
  -- The plugin starts the server. By never answering, this keeps `vim.lsp.enable` from adding one.
  root_dir = function() end,
}
