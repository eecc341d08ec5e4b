#!/usr/bin/env bash
# Runs nginx for the grader:  nginx.sh FOLDER {port} {root} {timeout}
set -euo pipefail
folder=$1 port=$2 root=$3 timeout=$4

cat >"$folder/nginx.conf" <<END
daemon off;
user $(id -un) $(id -gn);
worker_processes 2;
pid $folder/pid;
error_log stderr crit;
events { worker_connections 8192; }
http {
  types { text/html html; text/css css; text/plain txt; text/javascript js;
          image/png png; image/jpeg jpg; }
  access_log off;
  sendfile on;
  disable_symlinks on from=\$document_root;
  client_header_timeout $timeout;
  keepalive_timeout $timeout;
  send_timeout $timeout;
  lingering_timeout $timeout;
  client_body_temp_path $folder;
  proxy_temp_path $folder;
  fastcgi_temp_path $folder;
  uwsgi_temp_path $folder;
  scgi_temp_path $folder;
  server { listen 127.0.0.1:$port backlog=4096; root $root; }
}
END

# To nginx, SIGTERM and SIGINT mean "stop at once". Its graceful shutdown is SIGQUIT.
PATH=$PATH:/usr/sbin setsid nginx -c "$folder/nginx.conf" &
nginx=$!
trap 'kill -QUIT "$nginx"' TERM INT
wait "$nginx" || wait "$nginx"
