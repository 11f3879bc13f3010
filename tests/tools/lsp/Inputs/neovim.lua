-- Edits the open buffer, and prints what Neovim has learnt from the server after each step.
local published, status = 0, nil

local function say(topic, text)
  io.stdout:write(topic, ": ", (tostring(text):gsub("\n", " ")), "\n")
end

local function await(condition)
  assert(vim.wait(600000, condition, 10), "the server does not answer")
end

-- Columns are in bytes, which Neovim has computed from the server's units of UTF-16.
local function step(topic, action)
  local before = published
  action()
  await(function() return published > before end)
  local first = vim.diagnostic.get(0)[1]
  say(topic, first and ("%d:%d %s"):format(first.lnum, first.col, first.code or "error") or "nothing")
end

local function ask(method, params)
  params.textDocument = { uri = vim.uri_from_bufnr(0) }
  return select(2, next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 600000))).result
end

local function line(number)
  return { start = { line = number, character = 0 }, ["end"] = { line = number, character = 1 } }
end

local function test()
  local client = vim.lsp.start_client({
    cmd = { "lanewise", "lsp" },
    on_exit = function(code) status = code end,
    handlers = {
      ["textDocument/publishDiagnostics"] = function(...)
        vim.lsp.diagnostic.on_publish_diagnostics(...)
        published = published + 1
      end,
    },
  })
  step("opened", function() vim.lsp.buf_attach_client(0, client) end)
  say("hint", ask("inlayHint", { range = line(3) })[1].label)
  say("hover", ask("hover", { position = line(3).start }).contents.value)
  step("typed before it", function() vim.cmd("normal! 7GI/*ä😀*/ ") end)
  local typed = vim.api.nvim_buf_get_lines(0, 0, -1, true)
  local action = ask("codeAction", { range = line(6), context = { diagnostics = {} } })[1]
  step("suppressed", function() vim.lsp.util.apply_workspace_edit(action.edit, "utf-16") end)
  say("line above", vim.fn.getline(7))
  step("half typed", function() vim.cmd("normal! 5GAif (") end)
  step("undone", function() vim.api.nvim_buf_set_lines(0, 0, -1, true, typed) end)
  vim.lsp.stop_client(client)
  await(function() return status end)
  say("exit status", status)
end

local succeeded, problem = pcall(test)
if not succeeded then say("failed", problem) end
vim.cmd("quitall!")
