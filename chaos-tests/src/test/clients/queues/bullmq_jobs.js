// A BullMQ worker ("work") or producer ("produce"). QueueLibrary.java describes what they read and print.
const { Queue, Worker } = require("bullmq");
const { createInterface } = require("node:readline");
const { setTimeout: sleep } = require("node:timers/promises");

const { PASSWORD: password, SERVERS } = process.env;
const sentinels = SERVERS.split(",")
  .map((address) => address.split(":"))
  .map(([host, port]) => ({ host, port: Number(port) }));
const connection = { sentinels, name: "main", password, sentinelPassword: password };
const report = (error) => console.error(error.message);

async function perform(job) {
  await sleep(50);
  console.log(`finished ${job.data.number}`);
}

if (process.argv[2] === "work") {
  // A job whose delivery was cut off comes back as a stalled one.
  const stalls = { lockDuration: 4000, stalledInterval: 2000, maxStalledCount: 100 };
  new Worker("jobs", perform, { connection, ...stalls }).on("error", report);
} else {
  const queue = new Queue("jobs", { connection }).on("error", () => {});
  createInterface({ input: process.stdin })
    .on("line", (number) =>
      queue.add("job", { number }).then(
        () => console.log("OK"),
        (error) => console.log(`ERROR ${error.message}`),
      ),
    )
    .on("close", () => process.exit());
}
