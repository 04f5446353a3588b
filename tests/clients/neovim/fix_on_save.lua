local t = require("support")
dofile(vim.env.EXTRAS .. "/fix-on-save.lua")

t.expect_errors(t.open(".harness/network.yaml"), { { "queue-after-plan", "Queue" } })
vim.cmd.write()
assert(t.read(".harness/network.yaml") == t.read(vim.env.FIXED .. "/network.yaml.fixed"))

local helm = t.read("chart/templates/service.yaml")
t.open("chart/templates/service.yaml")
vim.cmd.write()
assert(t.read("chart/templates/service.yaml") == helm)
assert(#vim.diagnostic.get(0) == 0)
