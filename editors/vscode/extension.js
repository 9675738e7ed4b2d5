// Starts `tercet lsp` and `tercet debug`. All that the editor shows, colours included, comes from there.

const os = require("node:os");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const LANGUAGES = ["uo", "injection", "aukimi", "scscript"];

let client;

async function start() {
  await deactivate();
  const settings = vscode.workspace.getConfiguration("tercet");
  const command = settings.get("path");
  const api = settings.get("api");
  // Not in the workspace: Windows looks for a command in the current folder first.
  const server = { command, args: api ? ["lsp", "--api", api] : ["lsp"], options: { cwd: os.homedir() } };
  client = new LanguageClient("tercet-server", "Tercet", server, {
    documentSelector: LANGUAGES.flatMap((language) => [
      { language, scheme: "file" },
      { language, scheme: "untitled" },
    ]),
  });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(
      `Cannot start "${command} lsp". Install Tercet with its lsp extra, and check the settings tercet.path and tercet.api.`,
    );
  }
}

// With no launch.json, F5 gives an empty configuration.
function resolveDebugConfiguration(folder, given) {
  const defaults = {
    type: "tercet",
    request: "launch",
    name: "This script",
    cwd: folder?.uri.fsPath,
    api: vscode.workspace.getConfiguration("tercet").get("api"),
  };
  if (!given.recording) defaults.program = "${file}";
  return { ...defaults, ...given };
}

function createDebugAdapterDescriptor() {
  const command = vscode.workspace.getConfiguration("tercet").get("path");
  return new vscode.DebugAdapterExecutable(command, ["debug"], { cwd: os.homedir() });
}

function activate(context) {
  context.subscriptions.push(
    vscode.debug.registerDebugConfigurationProvider("tercet", { resolveDebugConfiguration }),
    vscode.debug.registerDebugAdapterDescriptorFactory("tercet", { createDebugAdapterDescriptor }),
    vscode.commands.registerCommand("tercet.restart", start),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("tercet") && start()),
  );
  return start();
}

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

module.exports = { activate, deactivate };
