// Runs each line of standard input through ioredis's cluster client, and prints one line for it.
const { Cluster } = require("ioredis");
const { createInterface } = require("node:readline");

const [host, port, password] = process.argv.slice(2);
const client = new Cluster([{ host, port: Number(port) }], { redisOptions: { password } });
client.on("error", () => {}); // Without a listener, each failed connection is printed.

createInterface({ input: process.stdin })
  .on("line", (line) => {
    const [command, ...words] = line.split(" ");
    client[command.toLowerCase()](...words).then(console.log, (error) => console.log(`ERROR ${error.message}`));
  })
  .on("close", () => process.exit());
