local t = require("support")

local mismatch = { { "queue-key-mismatch", "shop-cluster" } }
local disagreeing = t.read(".harness/upgrade.yaml")
local agreeing = t.read(vim.env.FIXED .. "/upgrade.yaml.fixed")
t.write(".harness/upgrade.yaml", agreeing)

local cluster = t.open(".harness/cluster.yaml")
local upgrade = t.open(".harness/upgrade.yaml")

-- An unsaved edit in one buffer marks both, and its fix clears both.
t.go_to("shop-cluster")
vim.cmd.normal({ "Cother", bang = true })
t.expect_errors(cluster, mismatch)
t.expect_errors(upgrade, { { "queue-key-mismatch", "other" } })
t.take_first_action()
t.expect_errors(upgrade, {})
t.expect_errors(cluster, {})

-- Once the other file is closed, the disk counts, though Neovim does not watch it.
vim.cmd.buffer(cluster)
vim.api.nvim_buf_delete(upgrade, { force = true })
t.write(".harness/upgrade.yaml", disagreeing)
t.expect_errors(cluster, mismatch)
t.write(".harness/upgrade.yaml", agreeing)
t.expect_errors(cluster, {})
t.write(".harness/new.yaml", t.replace(disagreeing, "identifier: upgrade", "identifier: third"))
assert(os.remove(".harness/upgrade.yaml"))
t.expect_errors(cluster, mismatch)
assert(os.remove(".harness/new.yaml"))
t.expect_errors(cluster, {})
