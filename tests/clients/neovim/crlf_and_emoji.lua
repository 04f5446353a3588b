local t = require("support")

-- Bytes, UTF-16 units and characters all count the start of the finding's line differently.
local function pipeline(timeout)
  local text = [[
# Déjà vu 🚀
pipeline:
  name: gate
  identifier: gate
  stages:
    - stage: {
        name: gate, identifier: gate, type: Approval,
        description: "é🚀", timeout: TIMEOUT, # Keep me.
        spec: {execution: {steps: [{step: {
          type: HarnessApproval, name: ask, identifier: ask, timeout: 2h,
          spec: {
            approvalMessage: Go?, includePipelineExecutionHistory: true,
            approvers: {userGroups: [ops], minimumCount: 1, disallowPipelineExecutor: false}}}}]}}}
]]
  return (text:gsub("TIMEOUT", timeout):gsub("\n", "\r\n"))
end

t.write(".harness/gate.yaml", pipeline("30m"))
local buffer = t.open(".harness/gate.yaml")
assert(vim.bo.fileformat == "dos")
t.expect_errors(buffer, { { "stage-timeout-below-approval", "30m" } })
t.go_to("30m")
t.take_first_action()
t.expect_errors(buffer, {})
vim.cmd.write()
assert(t.read(".harness/gate.yaml") == pipeline("2h"), t.read(".harness/gate.yaml"))

-- A fix that moves whole lines keeps their endings too.
local function crlf(path)
  return (t.read(path):gsub("\n", "\r\n"):gsub("One run", "🚀 One run"))
end
t.write(".harness/network.yaml", crlf(".harness/network.yaml"))
buffer = t.open(".harness/network.yaml")
t.expect_errors(buffer, { { "queue-after-plan", "Queue" } })
t.go_to("Queue")
t.take_first_action()
t.expect_errors(buffer, {})
vim.cmd.write()
local saved = t.read(".harness/network.yaml")
assert(saved == crlf(vim.env.FIXED .. "/network.yaml.fixed"), saved)
