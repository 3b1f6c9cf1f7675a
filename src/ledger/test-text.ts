// The text of a generated test. `ledger verify` compares tests with it, so a change here makes every user generate again.
import { GENERATED_MARK } from '../config/own-files.ts';
import type { Runner } from '../config/sections/ledger.ts';
import { oneLine } from '../core/text.ts';
import type { ExploitRecord } from './record.ts';

export interface TestPlace {
  /** From the test's folder to the project's root. */
  root: string;
  /** From the root to the ledger's folder. */
  exploits: string;
  goPackage: string;
}

const NOT_FOUND = 'Cannot run proofhouse. Install it in this project, put it on PATH, or set PROOFHOUSE_BIN.';
const ROTTED = 'should be open on its discovery version';
const REOPENED = 'should be closed now';

export function testName(id: string, runner: Runner): string {
  const digits = id.slice('EXP-'.length);
  if (runner === 'pytest') return `test_exp_${digits}.py`;
  if (runner === 'go') return `exp_${digits}_test.go`;
  // Jest collects .mjs only since version 30, and then only behind a flag.
  return `exp-${digits}.test.${runner === 'jest' ? 'js' : 'mjs'}`;
}

export function testText(record: ExploitRecord, runner: Runner, place: TestPlace): string {
  const comment = runner === 'pytest' ? '#' : '//';
  // Users' text starts on line 3, since Python reads an encoding from the first two.
  const header = [
    `${GENERATED_MARK} for ${record.id}. Do not edit: "proofhouse generate-tests" writes it again.`,
    '',
    `Found: ${commentText(record.title)}`,
    `Rule ${commentText(record.rule.id)}: ${commentText(record.rule.text)}`,
  ].map((line) => `${comment} ${line}`.trimEnd());
  const file = JSON.stringify(`${place.exploits}/${record.id}.json`);
  const root = JSON.stringify(place.root);
  const body =
    runner === 'pytest'
      ? python(record.id, file, root)
      : runner === 'go'
        ? go(record.id, file, root, place.goPackage)
        : javascript(record.id, file, root, runner);
  return `${header.join('\n')}\n${body}`;
}

/** Runners obey some marks even inside a comment, such as Vitest's `@` pragmas and source map links. */
function commentText(text: string): string {
  return oneLine(text).replace(/@(?=vitest|jest|module)|(?<=\/[/*])[@#]/g, (mark) =>
    mark === '@' ? '(at)' : '(hash)',
  );
}

const MODULES = {
  assert: 'assert/strict',
  '{ spawnSync }': 'child_process',
  '{ existsSync }': 'fs',
  '{ join }': 'path',
};

function javascript(id: string, file: string, root: string, runner: 'node' | 'vitest' | 'jest'): string {
  const modules = Object.entries(MODULES);
  // Jest loads a .js file as CommonJS or as a module, by the project's settings. This works as either.
  const imports =
    runner === 'jest'
      ? modules.map(([names, from]) => `const ${names} = process.getBuiltinModule("node:${from}");`)
      : [
          ...modules.map(([names, from]) => `import ${names} from "node:${from}";`),
          `import { test } from "${runner === 'node' ? 'node:test' : 'vitest'}";`,
        ];
  const here = runner === 'jest' ? 'expect.getState().testPath, ".."' : 'import.meta.dirname';
  return `${imports.join('\n')}

function replay(...flags) {
  const cwd = join(${here}, ${root});
  const local = join(cwd, "node_modules/.bin/proofhouse");
  const program = process.env.PROOFHOUSE_BIN || (existsSync(local) ? local : "proofhouse");
  const args = ["replay", "--exploit", ${file}, "--json", ...flags];
  const run = spawnSync(program, args, { cwd, env: process.env, encoding: "utf8" });
  assert.ok(!run.error, "${NOT_FOUND}");
  return { status: JSON.parse(run.stdout || "{}").status, output: run.stdout + run.stderr };
}

test("${id} is open where it was found, and closed now", () => {
  const found = replay("--at", "discovery");
  assert.ok(["open", "superseded"].includes(found.status), "${id} ${ROTTED}: " + found.output);
  const now = replay();
  assert.ok(["closed", "superseded", "accepted"].includes(now.status), "${id} ${REOPENED}: " + now.output);
}${runner === 'node' ? '' : ', 600_000'});
`;
}

function python(id: string, file: string, root: string): string {
  return `import json
import os
import shutil
import subprocess
from pathlib import Path


def replay(*flags):
    root = (Path(__file__).parent / ${root}).resolve()
    local = shutil.which(str(root / "node_modules/.bin/proofhouse"))
    program = shutil.which(os.environ.get("PROOFHOUSE_BIN") or local or "proofhouse")
    assert program, "${NOT_FOUND}"
    args = [program, "replay", "--exploit", ${file}, "--json", *flags]
    run = subprocess.run(args, cwd=root, capture_output=True, encoding="utf-8", check=False)
    return json.loads(run.stdout or "{}").get("status"), run.stdout + run.stderr


def test_exp_${id.slice('EXP-'.length)}_is_open_where_it_was_found_and_closed_now():
    status, output = replay("--at", "discovery")
    assert status in ("open", "superseded"), "${id} ${ROTTED}: " + output
    status, output = replay()
    assert status in ("closed", "superseded", "accepted"), "${id} ${REOPENED}: " + output
`;
}

function go(id: string, file: string, root: string, goPackage: string): string {
  return `
package ${goPackage}

import (
\t"encoding/json"
\t"io/fs"
\t"os"
\t"os/exec"
\t"path/filepath"
\t"testing"
)

func Test${id.replace('-', '')}(t *testing.T) {
\troot, _ := filepath.Abs(${root})
\t// Go reuses a pass until a folder that the test read has changed, so read them all.
\t_ = filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
\t\tif err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
\t\t\treturn fs.SkipDir
\t\t}
\t\treturn nil
\t})
\tprogram := os.Getenv("PROOFHOUSE_BIN")
\tif program == "" {
\t\tprogram = filepath.Join(root, "node_modules/.bin/proofhouse")
\t\tif _, err := os.Stat(program); err != nil {
\t\t\tprogram = "proofhouse"
\t\t}
\t}
\treplay := func(flags ...string) (string, []byte) {
\t\tcommand := exec.Command(program, append([]string{"replay", "--exploit", ${file}, "--json"}, flags...)...)
\t\tcommand.Dir, command.Stderr = root, os.Stderr
\t\toutput, _ := command.Output()
\t\tif command.ProcessState == nil {
\t\t\tt.Fatal("${NOT_FOUND}")
\t\t}
\t\tvar result struct{ Status string }
\t\t_ = json.Unmarshal(output, &result)
\t\treturn result.Status, output
\t}

\tif status, output := replay("--at", "discovery"); status != "open" && status != "superseded" {
\t\tt.Fatalf("${id} ${ROTTED}: %s", output)
\t}
\tif status, output := replay(); status != "closed" && status != "superseded" && status != "accepted" {
\t\tt.Fatalf("${id} ${REOPENED}: %s", output)
\t}
}
`;
}
