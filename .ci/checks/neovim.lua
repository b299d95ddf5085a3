-- Edits an item in Neovim with the set-up that docs/editors.md gives. Run from the repository, with `bandolier` on PATH.

local manual = table.concat(vim.fn.readfile('docs/editors.md'), '\n')
assert(loadstring(manual:match('```lua\n(.-)```')))()

local function await(what, condition)
  assert(vim.wait(60000, condition, 20), 'timed out waiting for ' .. what)
end

local function ask(method, line, character)
  local params = { textDocument = vim.lsp.util.make_text_document_params(), position = { line = line, character = character } }
  local _, response = next(assert(vim.lsp.buf_request_sync(0, method, params, 60000)))
  return assert(response.result, method)
end

local folder = vim.fn.tempname() .. '/Мой мод/Pipe Bomb'
local path = folder .. '/Pipe Bomb.dat'
vim.fn.mkdir(folder, 'p')
vim.fn.writefile({ '[keys]', 'Loot_Tier = "Which loot table it is in"' }, folder .. '/../vocabulary.toml')
local item = { 'Type Throwable\r', 'Useable Throwable\r', 'Explosive\r', 'Range 6\r', 'Player_Damage 150\r', 'Loot_Tier 2\r' }
vim.fn.writefile(item, path)
vim.cmd('filetype on')
vim.cmd.edit(vim.fn.fnameescape(path))
await('the server', function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)

vim.api.nvim_buf_set_lines(0, -1, -1, true, { 'Fuse_Length 3,5' })
await('a diagnostic of the unsaved line', function() return #vim.diagnostic.get(0) > 0 end)
local found = vim.diagnostic.get(0)
assert(#found == 1 and found[1].code == 'decimal-comma' and found[1].lnum == 6 and found[1].col == 12, vim.inspect(found))

vim.api.nvim_win_set_cursor(0, { 7, 0 })
vim.lsp.buf.code_action({ apply = true })
await('the fix', function() return vim.fn.getline(7) == 'Fuse_Length 3.5' and #vim.diagnostic.get(0) == 0 end)
assert(#vim.fn.readfile(path) == #item, 'the server wrote to the file')

local hover = ask('textDocument/hover', 6, 3).contents.value
for _, words in ipairs({ 'Seconds from release', 'Default: 180 for a distraction, else 2.5', 'Here: 3.5', '2 m for a player' }) do
  assert(hover:find(words, 1, true), hover)
end
assert(ask('textDocument/hover', 5, 3).contents.value:find('Which loot table', 1, true))

vim.api.nvim_buf_set_lines(0, -1, -1, true, { 'Sti' })
local labels = vim.tbl_map(function(it) return it.label end, ask('textDocument/completion', 7, 3))
assert(vim.list_contains(labels, 'Sticky') and not vim.list_contains(labels, 'Armor'), vim.inspect(labels))

print('Neovim: a diagnostic, a fix, a hover and completions\n')
