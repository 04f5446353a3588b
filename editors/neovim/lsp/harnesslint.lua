---@type vim.lsp.Config
return {
  cmd = { "harnesslint", "server" },
  filetypes = { "yaml", "terraform", "opentofu" },
  -- Outside git, the server finds each file's project by itself. `.harness` is no marker
  -- here, because one in the home folder would make all of that folder the workspace.
  root_markers = { ".git" },
}
