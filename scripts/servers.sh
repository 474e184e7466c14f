# Sourced by ./test and benchmark/run. Installs the servers and clients that are missing, and puts them on the PATH.

# Outside the home folder, which the unprivileged user that runs PostgreSQL for root cannot enter.
conda_prefix=${SHARD_TEST_PREFIX:-/var/tmp/shard-jdbc-servers-$(id -u)}

# A program, its Debian package and its conda-forge package. What conda-forge calls mariadb is no server.
servers=(
    "mariadbd mariadb-server"
    "postgres postgresql postgresql"
    "redis-server redis-server redis-server"
    "memcached memcached memcached"
    "pgbouncer pgbouncer pgbouncer"
    "mariadb mariadb-client"
    "pymysql python3-pymysql"
)

extend_path() {
    PATH=$PATH:/usr/sbin
    local folder
    for folder in $(printf '%s\n' /usr/lib/postgresql/*/bin | sort -rV); do PATH=$PATH:$folder; done
    # Anyone can create a folder in /var/tmp, so run programs only from our own.
    if [[ -O $conda_prefix ]]; then PATH=$PATH:$conda_prefix/bin:$conda_prefix/scripts; fi
    export PATH
}

is_installed() {
    if [[ $1 == pymysql ]]; then
        /usr/bin/python3 -c 'import pymysql' 2>/dev/null
    else
        command -v "$1" >/dev/null
    fi
}

# Prints the given column of each server that is not installed.
missing_servers() {
    local server fields
    for server in "${servers[@]}"; do
        read -ra fields <<<"$server"
        is_installed "${fields[0]}" || echo "${fields[$1]:-}"
    done
}

install_with_apt() {
    command -v apt-get >/dev/null || return 1
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    if [[ $(id -u) != 0 ]]; then
        sudo -n true 2>/dev/null || return 1
        as_root=(sudo "${as_root[@]}")
    fi
    echo "Installing with apt: $*"
    "${as_root[@]}" apt-get update -qq && "${as_root[@]}" apt-get install -qq -y --no-install-recommends "$@"
}

install_with_conda() {
    [[ $# -gt 0 ]] && command -v micromamba >/dev/null || return 1
    local verb=create
    if [[ -d $conda_prefix/conda-meta ]]; then verb=install; fi
    echo "Installing from conda-forge into $conda_prefix: $*"
    micromamba "$verb" -q -y -p "$conda_prefix" -c conda-forge --override-channels "$@"
}

ensure_servers() {
    extend_path
    [[ -n $(missing_servers 0) ]] || return 0
    # shellcheck disable=SC2046 # one word for each package
    install_with_apt $(missing_servers 1) || install_with_conda $(missing_servers 2) || true
    extend_path
    if [[ -n $(missing_servers 0) ]]; then
        echo "Could not install these servers with apt or micromamba:" $(missing_servers 0) >&2
        echo "Install them, put them on the PATH, and run this again." >&2
        return 1
    fi
}
