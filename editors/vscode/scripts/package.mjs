// Builds a VSIX with the server inside.
//   --server FILE   use this binary instead of building one with Cargo
//   --target NAME   VS Code's name for the binary's platform, if it is not this machine's
//   --out FILE      where to write the VSIX
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const extension = path.resolve(import.meta.dirname, "..");
const repository = path.resolve(extension, "../..");
// npm runs scripts in the package's folder; paths are meant from where the user is.
const here = process.env.INIT_CWD ?? process.cwd();

const { values } = parseArgs({
  options: {
    server: { type: "string" },
    target: { type: "string", default: `${process.platform}-${process.arch}` },
    out: { type: "string" },
  },
});
const binary = values.target.startsWith("win32") ? "harnesslint.exe" : "harnesslint";

function buildServer() {
  const target = path.resolve(
    here,
    process.env.CARGO_TARGET_DIR ?? path.join(repository, "target"),
  );
  const args = ["build", "--release", "--locked", "--target-dir", target];
  try {
    execFileSync("cargo", args, { cwd: repository, stdio: "inherit" });
  } catch {
    console.error("Could not build the server with cargo. Install Rust, or pass --server FILE.");
    process.exit(1);
  }
  return path.join(target, "release", binary);
}

/**
 * The licences of the npm packages that end up in the bundle, which must travel with it.
 * @param {string[]} inputs
 */
function notices(inputs) {
  const folders = inputs.flatMap(
    (input) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? [],
  );
  return [...new Set(folders)]
    .sort()
    .map((folder) => {
      const absolute = path.join(extension, folder);
      const licence = fs.readdirSync(absolute).find((name) => /^licen[cs]e/i.test(name));
      if (!licence) throw new Error(`${folder} has no licence file`);
      return `${path.basename(folder)}\n\n${fs.readFileSync(path.join(absolute, licence), "utf8")}`;
    })
    .join("\n\n");
}

const server = values.server ? path.resolve(here, values.server) : buildServer();
const out = path.resolve(
  here,
  values.out ?? path.join(repository, `dist/harnesslint-${values.target}.vsix`),
);
process.chdir(extension);
for (const folder of ["bin", "dist"]) {
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder);
}
fs.copyFileSync(server, path.join("bin", binary));
fs.chmodSync(path.join("bin", binary), 0o755);
fs.copyFileSync(path.join(repository, "LICENSE"), "LICENSE");

const common = {
  absWorkingDir: extension,
  outdir: "dist",
  bundle: true,
  minify: true,
  target: "es2022",
};
await build({ ...common, entryPoints: ["webview/graph.ts", "webview/graph.css"] });
const { metafile } = await build({
  ...common,
  entryPoints: ["src/extension.ts"],
  platform: "node",
  external: ["vscode"],
  metafile: true,
});
fs.writeFileSync("dist/third-party-notices.txt", notices(Object.keys(metafile.inputs)));

fs.mkdirSync(path.dirname(out), { recursive: true });
await createVSIX({
  packagePath: out,
  target: values.target,
  dependencies: false,
  allowMissingRepository: true,
});
