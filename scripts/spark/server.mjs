import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { freePort, loopback } from '../free-port.mjs';
import { untilUp } from '../with-server.mjs';
import { installSpark } from './install.mjs';

const startMillis = 180_000;

/** Compiling each query is a third of the cost of a small commit. The full suite compiles, as a real cluster does. */
const interpreted = {
  'spark.sql.adaptive.enabled': false,
  'spark.sql.codegen.wholeStage': false,
  'spark.sql.codegen.factoryMode': 'NO_CODEGEN',
};

/** For many statements on few rows, where planning and compiling are all of the cost. */
export const testProfile = {
  'spark.master': 'local[2]',
  'spark.driver.memory': '3g',
  'spark.driver.extraJavaOptions': '-XX:+UseSerialGC -Xmn1g -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=512m',
  'spark.default.parallelism': 1,
  'spark.sql.shuffle.partitions': 1,
  ...(process.env.TEST_SPARK !== 'all' && interpreted),
  'spark.sql.codegen.cache.maxEntries': 5000,
  'spark.sql.artifact.isolation.enabled': false,
  'spark.sql.ui.explainMode': 'simple',
  'spark.sql.ui.retainedExecutions': 5,
  'spark.databricks.delta.snapshotPartitions': 1,
  // The statement of a killed client is stopped after these, which by default add up to over seven minutes.
  'spark.connect.execute.reattachable.senderMaxStreamDuration': '3s',
  'spark.connect.execute.manager.detachedTimeout': '3s',
  'spark.connect.execute.manager.maintenanceInterval': '1s',
  // Defaults that no result may depend on.
  'spark.sql.session.timeZone': 'Asia/Kathmandu',
  'spark.sql.ansi.enabled': false,
  'spark.sql.sources.partitionOverwriteMode': 'dynamic',
  'spark.sql.legacy.timeParserPolicy': 'legacy',
};

export const clusterProfile = {
  'spark.master': 'local-cluster[2,1,4096]',
  'spark.driver.memory': '3g',
  'spark.executor.memory': '4g',
  'spark.sql.shuffle.partitions': 4,
  'spark.databricks.delta.snapshotPartitions': 2,
};

function settingsFor(port, jars) {
  return {
    'spark.connect.grpc.binding.address': loopback,
    'spark.connect.grpc.binding.port': port,
    'spark.driver.bindAddress': loopback,
    'spark.driver.host': loopback,
    'spark.ui.enabled': false,
    'spark.log.level': 'ERROR',
    'spark.driver.extraClassPath': jars.join(delimiter),
    'spark.executor.extraClassPath': jars.join(delimiter),
    'spark.sql.extensions': 'io.delta.sql.DeltaSparkSessionExtension',
    'spark.sql.catalog.spark_catalog': 'org.apache.spark.sql.delta.catalog.DeltaCatalog',
  };
}

function reach(port) {
  const socket = connect(port, loopback);
  return once(socket, 'connect').finally(() => socket.destroy());
}

/** Starts Spark Connect on loopback with a scratch warehouse, which `stop` removes. */
export async function startSpark(profile = testProfile) {
  const { python, home, jars } = installSpark();
  const folder = mkdtempSync(join(tmpdir(), 'mapwright-spark-'));
  const [token, port, log] = [randomBytes(12).toString('hex'), await freePort(), join(folder, 'log')];
  const settings = Object.entries({ ...profile, ...settingsFor(port, jars) });
  const args = settings.flatMap(([name, value]) => ['--conf', `${name}=${value}`]);
  const main = ['--class', 'org.apache.spark.sql.connect.service.SparkConnectServer', 'spark-internal'];
  const output = openSync(log, 'a');
  const server = spawn(join(home, 'bin', 'spark-submit'), [...args, ...main], {
    cwd: folder,
    // A group of its own, so that its executors are stopped with it.
    detached: true,
    stdio: ['ignore', output, output],
    env: {
      PATH: process.env.PATH,
      JAVA_HOME: process.env.JAVA_HOME,
      LC_ALL: 'C.UTF-8',
      JAVA_TOOL_OPTIONS: `-Djava.io.tmpdir=${folder}`,
      PYSPARK_PYTHON: python,
      SPARK_HOME: home,
      SPARK_SCALA_VERSION: '2.13',
      SPARK_LOCAL_IP: loopback,
      SPARK_LOCAL_HOSTNAME: loopback,
      SPARK_CONNECT_AUTHENTICATE_TOKEN: token,
    },
  });
  closeSync(output);
  const exited = once(server, 'exit');
  async function stop() {
    if (server.exitCode === null && server.signalCode === null) process.kill(-server.pid, 'SIGKILL');
    await exited;
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
  const starting = { name: 'Spark', server, log, millis: startMillis };
  await untilUp(starting, () => reach(port)).catch((error) => stop().then(() => Promise.reject(error)));
  return { url: `sc://${loopback}:${port}/;token=${token}`, stop };
}
