-- Writes a pipeline from an empty file and renames a template, beside yaml-language-server.
local t = require("support")
dofile(vim.env.EXTRAS .. "/completion.lua")

local off = { enable = false }
vim.lsp.config("yamlls", {
  cmd = { vim.env.YAML_SERVER, "--stdio" },
  filetypes = { "yaml" },
  root_markers = { ".git" },
  settings = { yaml = { schemaStore = off, kubernetesCRDStore = off }, redhat = { telemetry = { enabled = false } } },
})
vim.lsp.enable("yamlls")

local function open(path)
  local buffer = t.open(path)
  t.expect("both servers", 2, function()
    return #vim.lsp.get_clients({ bufnr = 0 })
  end)
  local client = vim.lsp.get_clients({ bufnr = 0, name = "harnesslint" })[1]
  assert(client:request_sync("harnesslint/status", nil, 60000))
  return buffer
end

--- Types the keys, waits for the list of `CTRL-X CTRL-O`, and accepts its first entry.
local function complete(keys)
  local menu
  _G.await_menu = function()
    assert(vim.wait(20000, function()
      return vim.fn.pumvisible() == 1
    end, 10), "no menu at: " .. vim.fn.getline("."))
    menu = vim.fn.complete_info({ "items" }).items
  end
  vim.api.nvim_feedkeys(vim.keycode(keys .. "<C-X><C-O><Cmd>lua await_menu()<CR><C-N><C-Y><Esc>"), "tx", false)
  -- The snippet has queued the keys that select its first tab stop.
  vim.api.nvim_feedkeys(vim.keycode("<Esc>"), "x", false)
  vim.snippet.stop()
  return menu[1].abbr
end
vim.o.completeopt = "menuone,noselect"

local function findings(path)
  vim.cmd.write()
  return vim.system({ "harnesslint", "check", "--quiet", "--format", "concise", path }):wait().stdout
end

vim.fn.delete(".harness", "rf")
vim.fn.mkdir(".harness")
t.write(".harness/network.yaml", t.read(vim.env.FIXED .. "/network.yaml.fixed"))

local dns = open(".harness/dns.yaml")
assert(complete("i") == "IaCM pipeline")
assert(findings(".harness/dns.yaml") == "")
local text = t.read(".harness/dns.yaml")
assert(text:find("projectIdentifier: storefront\n.*key: shop%-network\n.*IACMApproval"), text)

assert(complete("Go<C-U>              - terraform") == "IACMTerraformPlugin")
vim.cmd.undo({ bang = true })

-- Each server reports what is its own.
t.go_to("scope: Stage")
vim.cmd.normal("Ax")
vim.fn.append(".", "                    scope: Stage")
t.expect("the servers that report", { harnesslint = true, YAML = true }, function()
  local sources = {}
  for _, diagnostic in ipairs(vim.diagnostic.get(dns)) do
    sources[diagnostic.source] = true
  end
  return sources
end)
vim.cmd.edit({ bang = true })

local template = vim.system({ "harnesslint", "new", "template" }):wait().stdout
local caller = "steps:\n  - step: {name: a, identifier: a, template: {templateRef: template}}\n"
t.write(".harness/template.yaml", template)
t.write(".harness/caller.yaml", caller)
open(".harness/template.yaml")
open(".harness/caller.yaml")
t.go_to("template}")
vim.lsp.buf.rename("notify")
t.expect("the renamed files", {
  t.replace(template, "identifier: template", "identifier: notify"),
  t.replace(caller, "template}", "notify}"),
}, function()
  vim.cmd.wall()
  return { t.read(".harness/template.yaml"), t.read(".harness/caller.yaml") }
end)
