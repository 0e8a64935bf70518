// The other half of `support.in_browser`.
const job = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
(async () => {
  const browser = await require("playwright-core").chromium.launch({ executablePath: job.chromium });
  const page = await browser.newPage({ viewport: { width: 1100, height: 700 } });
  page.on("pageerror", (error) => { throw error; });
  await page.goto(job.url);
  console.log(JSON.stringify(await eval(job.script)(page, job.given)));
  if (job.screenshot) await page.screenshot({ path: job.screenshot, fullPage: true });
  await browser.close();
})();
