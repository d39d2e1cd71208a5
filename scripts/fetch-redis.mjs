// Unpacks a private redis-server into the directory that it is given. `systole local up` runs it where there is none.
import { fetchRedis } from "./setup/redis.mjs";
import { SetupError } from "./setup/shared.mjs";

try {
  fetchRedis(process.argv[2]);
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
