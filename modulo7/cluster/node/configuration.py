"""What a node is told at start: OpenSearch's settings, its logging and Java's arguments."""

import json
import os

import psutil

from modulo7.cluster.node.layout import Layout
from modulo7.cluster.node.process import MAIN_CLASS, mark
from modulo7.cluster.node.programs import Programs

HOST = "127.0.0.1"

SETTINGS = {
    "cluster.name": "modulo7",
    "node.name": "modulo7",
    "discovery.type": "single-node",
    "network.host": HOST,
    # The system picks the ports, so nothing can take them first; the node writes them to a file.
    "http.port": 0,
    "transport.port": 0,
    "node.portsfile": True,
    "action.auto_create_index": False,
    "cluster.default_number_of_replicas": 0,
    # The default percentages would refuse writes on a large disk with gigabytes free.
    "cluster.routing.allocation.disk.watermark.low": "300mb",
    "cluster.routing.allocation.disk.watermark.high": "200mb",
    "cluster.routing.allocation.disk.watermark.flood_stage": "100mb",
    "cluster.routing.allocation.node_initial_primaries_recoveries": 16,
    "indices.memory.index_buffer_size": "25%",
    "http.compression": False,
}

LOGGING = """\
status = error
appender.file.type = RollingFile
appender.file.name = file
appender.file.fileName = logs/opensearch.log
appender.file.filePattern = logs/opensearch.%i.log
appender.file.layout.type = PatternLayout
appender.file.layout.charset = UTF-8
appender.file.layout.pattern = [%d{ISO8601}][%p][%c{1}] [%node_name] %.-2000m%n
appender.file.policy.type = SizeBasedTriggeringPolicy
appender.file.policy.size = 5MB
appender.file.strategy.type = DefaultRolloverStrategy
appender.file.strategy.max = 1
logger.merges.name = org.opensearch.index.MergeSchedulerConfig
logger.merges.level = warn
rootLogger.level = info
rootLogger.appenderRef.file.ref = file
"""

# What OpenSearch's own start script passes, less its GC log, heap dumps and touching of the whole heap.
JAVA_OPTIONS = (
    "-Xss1m",
    "-XX:+UseG1GC",
    "-XX:G1ReservePercent=25",
    "-XX:InitiatingHeapOccupancyPercent=30",
    "-XX:-UsePerfData",
    "-XX:ErrorFile=logs/crash.log",
    "--add-modules=jdk.incubator.vector",
    "--enable-native-access=ALL-UNNAMED",
    "-Djava.awt.headless=true",
    "-Djava.locale.providers=SPI,CLDR",
    "-Dfile.encoding=UTF-8",
    "-Dstderr.encoding=UTF-8",
    "-Djna.nosys=true",
    "-Dio.netty.noUnsafe=true",
    "-Dio.netty.noKeySetOptimization=true",
    "-Dio.netty.recycler.maxCapacityPerThread=0",
    "-Dio.netty.allocator.numDirectArenas=0",
    "-Dlog4j.shutdownHookEnabled=false",
    "-Dlog4j2.disable.jmx=true",
    "-Dorg.apache.lucene.store.MMapDirectory.sharedArenaMaxPermits=1",
    "-Dopensearch.distribution.type=tar",
    "-Dopensearch.bundled_jdk=false",
)


def default_heap_mb() -> int:
    """Return an eighth of the machine's memory, from 512 MB to 4 GB. The file cache needs the rest."""
    return max(512, min(4096, psutil.virtual_memory().total // 8 // 2**20))


def write_files(layout: Layout) -> None:
    """Fill the configuration folder."""
    # Relative to the working folder, because a comma in a data path would split it in two.
    settings = {**SETTINGS, "path.data": layout.data.name, "path.logs": layout.logs.name}
    (layout.config / "opensearch.yml").write_text(json.dumps(settings, indent=2), encoding="utf-8")
    (layout.config / "log4j2.properties").write_text(LOGGING, encoding="utf-8")


def command(layout: Layout, programs: Programs, heap_mb: int) -> list[str]:
    """Return the command that runs the node from its own folder, with no shell script between."""
    agent = programs.opensearch / "agent" / "opensearch-agent.jar"
    sandbox = [f"-javaagent:{agent}"] if programs.has_agent else ["-Djava.security.manager=allow"]
    return [
        str(programs.java),
        mark(layout),
        f"-Xms{heap_mb}m",
        f"-Xmx{heap_mb}m",
        f"-XX:MaxDirectMemorySize={heap_mb // 2}m",
        *JAVA_OPTIONS,
        *sandbox,
        f"-Djava.io.tmpdir={layout.temp}",
        f"-Dopensearch.path.home={programs.opensearch}",
        f"-Dopensearch.path.conf={layout.config}",
        "-cp",
        str(programs.opensearch / "lib" / "*"),
        MAIN_CLASS,
    ]


def environment(programs: Programs) -> dict[str, str]:
    """Return the node's environment, free of the user's Java options, proxies and secrets."""
    inherited = {name: os.environ[name] for name in ("SYSTEMROOT", "TZ") if name in os.environ}
    # Java decodes file names by the locale, and on Windows finds its libraries by PATH.
    path = os.pathsep.join(map(str, (programs.folder, programs.folder / "Library" / "bin")))
    return {**inherited, "LC_ALL": "C.UTF-8", "PATH": path}
