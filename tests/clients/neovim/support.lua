-- Loads the user's set-up and gives the tests their helpers. An error makes `nvim -l` fail.
dofile(vim.env.INIT)

local M = {}

--- Waits until `actual()` equals `wanted`.
function M.expect(what, wanted, actual)
  local same = function()
    return vim.deep_equal(actual(), wanted)
  end
  if not vim.wait(60000, same, 10) then
    error(("%s: expected %s, got %s"):format(what, vim.inspect(wanted), vim.inspect(actual())), 2)
  end
end

function M.read(path)
  local file = assert(io.open(path, "rb"))
  local bytes = file:read("*a")
  file:close()
  return bytes
end

function M.write(path, bytes)
  local file = assert(io.open(path, "wb"))
  file:write(bytes)
  file:close()
end

function M.replace(text, old, new)
  local first, last = text:find(old, 1, true)
  assert(first, old .. " is not there")
  return text:sub(1, first - 1) .. new .. text:sub(last + 1)
end

--- Opens a file, waits for the server to attach, and returns the buffer.
function M.open(path)
  vim.cmd.edit(path)
  M.expect("attached servers", 1, function()
    return #vim.lsp.get_clients({ bufnr = 0, name = "harnesslint" })
  end)
  return vim.api.nvim_get_current_buf()
end

function M.go_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V\\C" .. text, "cW") > 0, text .. " is not in the buffer")
end

--- Waits until the buffer's errors are these: `{ rule, the text that it marks }`.
function M.expect_errors(buffer, wanted)
  M.expect("errors in " .. vim.fn.bufname(buffer), wanted, function()
    return vim.tbl_map(function(d)
      local _, text = pcall(vim.api.nvim_buf_get_text, buffer, d.lnum, d.col, d.end_lnum, d.end_col, {})
      return { d.code, text[1] }
    end, vim.diagnostic.get(buffer, { severity = vim.diagnostic.severity.ERROR }))
  end)
end

--- Asks for the code actions at the cursor, as `gra` does, and takes the first.
function M.take_first_action()
  vim.ui.select = function(items, _, choose)
    choose(items[1], 1)
  end
  vim.lsp.buf.code_action()
end

return M
