// Runs each line of standard input through ioredis, and prints one line for it.
// Arguments: PASSWORD cluster HOST:PORT, or PASSWORD sentinel HOST:PORT...
const { Cluster, Redis } = require("ioredis");
const { createInterface } = require("node:readline");

const [password, mode, ...addresses] = process.argv.slice(2);
const servers = addresses.map((address) => address.split(":")).map(([host, port]) => ({ host, port: Number(port) }));
const client =
  mode === "cluster"
    ? new Cluster(servers, { redisOptions: { password } })
    : new Redis({ sentinels: servers, name: "main", password, sentinelPassword: password });
client.on("error", () => {}); // Without a listener, each failed connection is printed.

createInterface({ input: process.stdin })
  .on("line", (line) => {
    const [command, ...words] = line.split(" ");
    client[command.toLowerCase()](...words).then(console.log, (error) => console.log(`ERROR ${error.message}`));
  })
  .on("close", () => process.exit());
