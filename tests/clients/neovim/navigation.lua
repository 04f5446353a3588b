local t = require("support")

--- Presses K on the text, and waits for a floating window that holds `wanted`.
local function expect_hover(text, wanted)
  t.go_to(text)
  vim.cmd.normal("K")
  t.expect("the hover holds " .. wanted, true, function()
    local window = vim.b.lsp_floating_preview
    local lines = window and vim.api.nvim_buf_get_lines(vim.fn.winbufnr(window), 0, -1, false) or {}
    local shown = table.concat(lines, "\n")
    return shown:find(wanted, 1, true) ~= nil or shown
  end)
  vim.api.nvim_win_close(vim.b.lsp_floating_preview, true)
end

--- Goes to the definition of the text, and waits to be on a line of `file` that holds `wanted`.
local function expect_definition(text, file, wanted)
  t.go_to(text)
  vim.cmd.normal(vim.keycode("<C-]>"))
  t.expect("the definition of " .. text, { file, true }, function()
    local line = vim.api.nvim_get_current_line()
    return { vim.fn.expand("%:t"), line:find(wanted, 1, true) ~= nil or line }
  end)
end

t.write(".harness/pause.yaml", [[
template:
  name: pause
  identifier: pause
  versionLabel: v1
  type: Step
  orgIdentifier: acme
  projectIdentifier: storefront
  spec: {type: Wait, spec: {duration: 10m}}
]])
t.write(".harness/smoke.yaml", t.read(".harness/smoke.yaml") .. [[
              - step:
                  name: rest
                  identifier: rest
                  template: {templateRef: pause, versionLabel: v1}
]])

local network = t.open(".harness/network.yaml")
t.expect_errors(network, { { "queue-after-plan", "Queue" } })
expect_hover("Queue", "shop-network")

t.open(".harness/smoke.yaml")
expect_definition("region>", "smoke.yaml", "name: region")
expect_definition("pause,", "pause.yaml", "identifier: pause")
