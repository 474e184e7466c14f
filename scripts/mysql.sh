# Sourced by ./test, after servers.sh. Installs MySQL from conda-forge, which builds it for x86-64 only, so that other
# processors run it under an emulator. The tests find it by SHARD_TEST_MYSQL_HOME.

mysql_version=${SHARD_TEST_MYSQL_VERSION:-8.4.2}
export SHARD_TEST_MYSQL_HOME=${SHARD_TEST_MYSQL_HOME:-$conda_prefix-mysql-$mysql_version}

x86_libraries=/usr/x86_64-linux-gnu

ensure_emulator() {
    command -v qemu-x86_64 >/dev/null && [[ -d $x86_libraries/lib ]] || install_with_apt qemu-user libc6-amd64-cross
}

install_mysql() {
    local home=$1 command=()
    if [[ $(uname -m) != x86_64 ]]; then command=(qemu-x86_64 -cpu Nehalem -L "$x86_libraries"); fi
    command+=("$home/conda/bin/mysqld" --no-defaults --basedir="$home/conda" --innodb-use-native-aio=OFF)
    if [[ $(id -u) == 0 ]]; then command+=(--user=root); fi

    echo "Installing MySQL $mysql_version from conda-forge into $home"
    rm -rf "$home/conda" "$home/new-data"
    CONDA_OVERRIDE_GLIBC=2.36 micromamba create -q -y -p "$home/conda" --platform linux-64 \
        -c conda-forge --override-channels "mysql-server=$mysql_version" || return 1
    printf '#!/usr/bin/env bash\nexec %s"$@"\n' "$(printf '%q ' "${command[@]}")" >"$home/mysqld"
    chmod +x "$home/mysqld"
    # Making a data folder is slow, so each server starts from a copy of this one. Without auto.cnf it gets a new UUID.
    "$home/mysqld" --initialize-insecure --datadir="$home/new-data" --innodb-redo-log-capacity=32M &&
        rm "$home/new-data/auto.cnf" && mv "$home/new-data" "$home/empty-data"
}

ensure_mysql() {
    local home=$SHARD_TEST_MYSQL_HOME
    # Anyone can create a folder in /var/tmp, so run programs only from our own.
    if mkdir -p "$home" && [[ -O $home ]] && { [[ $(uname -m) == x86_64 ]] || ensure_emulator; }; then
        if [[ -d $home/empty-data ]] || install_mysql "$home"; then return 0; fi
    fi
    echo "Could not install MySQL $mysql_version into $home. It needs Linux and micromamba." >&2
    return 1
}
