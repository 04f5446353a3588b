local t = require("support")

local function resource(path)
  local yaml = t.read(path):gsub("[^\n]+", "    %0")
  return 'resource "harness_platform_pipeline" "network" {\n  yaml = <<-EOT\n' .. yaml .. "  EOT\n}\n"
end

t.write("main.tf", resource(".harness/network.yaml"))
os.remove(".harness/network.yaml")
local buffer = t.open("main.tf")
t.expect_errors(buffer, { { "queue-after-plan", "Queue" } })
t.go_to("Queue")
t.take_first_action()
t.expect_errors(buffer, {})
vim.cmd.write()
assert(t.read("main.tf") == resource(vim.env.FIXED .. "/network.yaml.fixed"), t.read("main.tf"))
