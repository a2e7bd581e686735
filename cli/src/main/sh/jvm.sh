# How Offprint's JVM is started, for the checkout's launcher and the installed one. Each sets `lib` to the folder of jars.
# shellcheck shell=bash disable=SC2154

java=$(command -v "${JAVA_HOME:+$JAVA_HOME/bin/}java") || {
  echo "offprint: Java 17 or later is needed${JAVA_HOME:+, and JAVA_HOME has none}; on Debian: sudo apt-get install default-jdk-headless" >&2
  exit 1
}
options=(-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m -XX:-UsePerfData -Xshare:auto -Xlog:disable -Dfile.encoding=UTF-8)
# Code that runs only at the start is not worth compiling.
options+=(-XX:Tier3InvocationThreshold=500 -XX:Tier3MinInvocationThreshold=250 -XX:Tier3CompileThreshold=5000 -XX:Tier3BackEdgeThreshold=20000)

case $OSTYPE in
  linux-gnu*) options+=("-Dorg.sqlite.lib.path=$lib/org/sqlite/native/Linux/$HOSTTYPE") ;;
  darwin*) options+=("-Dorg.sqlite.lib.path=$lib/org/sqlite/native/Mac/${HOSTTYPE/arm64/aarch64}") ;;
esac

# Writes FOLDER/classes.jsa. An archive of the classes that the usual commands load halves the time to start.
archive_classes() {
  local scratch
  scratch=$(mktemp -d "$1/rehearsal.XXXXXX") || return 0
  rm -f "$1/classes.jsa"
  # Made from a list, since an archive that is written at exit can hold only the lambdas that ran, and none of picocli.
  # It is moved into place, since a process that starts meanwhile must not read half of it.
  if "$java" "${options[@]}" -Xshare:off -XX:DumpLoadedClassList="$scratch/loaded" -cp "$lib/*" dev.offprint.cli.Rehearsal "$scratch" "$lib" &&
    awk '!seen[$0]++' "$scratch/loaded" "$scratch/lambdas" >"$scratch/list" &&
    "$java" -Xshare:dump -Xlog:disable -XX:ErrorFile="$scratch/crash" -XX:SharedClassListFile="$scratch/list" -XX:SharedArchiveFile="$scratch/classes.jsa" -cp "$lib/*"; then
    mv "$scratch/classes.jsa" "$1" || true
  fi </dev/null >>"$1/log" 2>&1
  rm -rf "$scratch"
}

# Becomes the JVM, with the archive in FOLDER unless that is empty, and gives it the remaining arguments.
launch() {
  options+=(${1:+"-XX:SharedArchiveFile=$1/classes.jsa"})
  shift
  # The JVM refuses to start with two collectors.
  if [[ ${JAVA_OPTS:-} =~ -XX:\+Use[A-Za-z0-9]+GC ]]; then unset 'options[0]'; fi

  # Left to itself, the JVM fills a share of the machine's memory before it collects any. With large survivor spaces a
  # group of transactions dies young, and a long backlog doesn't fill the rest of the heap.
  local given="${JAVA_OPTS:-} ${JDK_JAVA_OPTIONS:-} ${JAVA_TOOL_OPTIONS:-} ${_JAVA_OPTIONS:-}"
  if [[ ! $given =~ -Xm[sxn]|HeapSize|NewSize|NewRatio|RAM ]]; then options+=(-Xms256m -Xmn128m -XX:SurvivorRatio=2 -XX:TargetSurvivorRatio=90); fi

  # Each of glibc's arenas keeps the most that it ever held, and threads that come and go would visit them all.
  export MALLOC_ARENA_MAX=${MALLOC_ARENA_MAX:-2}

  # Even one arena keeps what is freed, until the JVM trims it. Older updates of Java 17 can't, and telling them to
  # ignore the option would hide a mistake in JAVA_OPTS too. So the commands that run for ever ask first.
  local trimming=(-XX:+UnlockExperimentalVMOptions -XX:TrimNativeHeapInterval=60000)
  if [[ $OSTYPE == linux-gnu* && " $* " =~ \ (run|tail|--follow)\  ]] &&
    JDK_JAVA_OPTIONS='' JAVA_TOOL_OPTIONS='' _JAVA_OPTIONS='' "$java" "${trimming[@]}" -version &>/dev/null; then
    options+=("${trimming[@]}")
  fi

  set -f
  # shellcheck disable=SC2086 # JAVA_OPTS holds several options.
  exec "$java" "${options[@]}" ${JAVA_OPTS:-} -cp "$lib/*" dev.offprint.cli.Main "$@"
}
