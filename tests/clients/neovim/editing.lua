local t = require("support")

local smoke, europe = ".harness/smoke.yaml", ".harness/europe.yaml"
local before = { t.read(smoke), t.read(europe) }
t.open(smoke)

-- A rename reaches an input set that is not open.
vim.ui.input = function(_, confirm)
  confirm("zone")
end
t.go_to("region")
vim.cmd.normal("grn")
t.expect("the renamed files", { (before[1]:gsub("region", "zone")), (before[2]:gsub("region", "zone")) }, function()
  vim.cmd.wall()
  return { t.read(smoke), t.read(europe) }
end)

t.go_to("zone>")
vim.cmd.normal("grr")
t.expect("the number of references", 3, function()
  return #vim.fn.getqflist()
end)
vim.cmd.cclose()

vim.cmd.normal("gO")
t.expect("the outline lists the step", true, function()
  return vim.iter(vim.fn.getloclist(0)):any(function(item)
    return item.text:find("probe", 1, true) ~= nil
  end)
end)
