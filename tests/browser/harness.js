// Starts real servers and Chromium for the browser tests.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline';
import { fileURLToPath } from 'node:url';
import axe from 'axe-core';
import { chromium } from 'playwright-core';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const PATIENCE_MS = 180_000;
const SERVER = path.resolve(ROOT, process.env.CULPRIT_BUILD_DIR ?? 'build', 'culprit-server');

export function findProgram(...names) {
  const folders = [...process.env.PATH.split(path.delimiter), '/usr/local/cuda/bin'];
  return names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(fs.existsSync);
}

const CHROMIUM = findProgram('chromium', 'chromium-browser', 'google-chrome');
// Without its snap, Ubuntu's chromium-browser only prints how to install that.
export const skip = !(CHROMIUM && spawnSync(CHROMIUM, ['--version']).status === 0) && 'Chromium is not installed';

export function launchBrowser() {
  return chromium.launch({
    executablePath: CHROMIUM,
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
}

// A page that fails its test on an error in a script, a broken policy, a dialog or a request to another host.
export async function openPage(t, browser, options = {}) {
  const context = await browser.newContext(options);
  const page = await context.newPage();
  const faults = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('dialog', (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on('request', (request) => /^(data:|http:\/\/127\.0\.0\.1:)/.test(request.url()) || faults.push(request.url()));
  page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()));
  page.on('response', (response) => response.ok() || !response.url().includes('/static/') || response.status() === 304
    || faults.push(`${response.status()}: ${response.url()}`));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

export async function assertAccessible(page, rules) {
  await page.evaluate(axe.source);
  const options = { resultTypes: ['violations'], ...(rules && { runOnly: rules }) };
  const { violations } = await page.evaluate((given) => window.axe.run(given), options);
  assert.deepEqual(violations.map(({ id, nodes }) => `${page.url()}: ${id}: ${nodes[0].html}`), []);
}

export class Server {
  static async start(...flags) {
    const server = new Server();
    server.folder = fs.mkdtempSync(path.join(os.tmpdir(), 'culprit-test-'));
    server.data = path.join(server.folder, 'data');
    server.process = spawn(SERVER, ['--listen', '127.0.0.1:0', '--data', server.data, '--quiet', ...flags],
      { stdio: ['ignore', 'pipe', 'inherit'] });
    server.exited = once(server.process, 'exit');
    for await (const line of readline.createInterface(server.process.stdout)) {
      server.url = line.split(' ')[2];
      return server;
    }
    throw new Error('the server did not start');
  }

  async stop() {
    this.process.kill('SIGINT');
    const [status] = await this.exited;
    fs.rmSync(this.folder, { recursive: true, force: true });
    assert.equal(status, 0);
  }

  createToken(role, name) {
    return execFileSync(SERVER, ['--data', this.data, 'token', 'create', role, name], { encoding: 'utf8' }).trim();
  }

  async call(method, route, body, headers = {}) {
    const response = await fetch(`${this.url}/api/v1/${route}`,
      { method, headers, body: body?.constructor === Object ? JSON.stringify(body) : body });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${route}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  }

  // The tests play the worker where they need a verdict of a certain shape.
  async claim(worker = {}) {
    const claim = { worker: 'scripted', version: '1', lane: 'triage', ...worker };
    const job = await this.call('POST', 'worker/claim?wait=60', claim);
    const lease = { 'Culprit-Lease': job.lease };
    const send = (method, action, body) => this.call(method, `worker/jobs/${job.id}/${action}`, body, lease);
    return {
      ...job,
      heartbeat: (progress) => send('POST', 'heartbeat', progress),
      conclude: async (conclusion, log) => {
        await send('POST', 'conclusion', { ...conclusion, log_follows: log !== undefined });
        if (log !== undefined) await send('PUT', 'log', log);
      },
    };
  }

  submit(log, fields = {}) {
    const form = new FormData();
    for (const [name, value] of Object.entries({ log, ...fields })) form.append(name, value);
    return this.call('POST', 'builds', form);
  }

  async diagnose(conclusion, log, fields) {
    const { id } = await this.submit(log, fields);
    await (await this.claim()).conclude(conclusion, log);
    return this.call('GET', `builds/${id}`);
  }
}
