#include "server/web_server.h"

int main(int argc, char** argv) { return web::RunServer(argc, argv); }
