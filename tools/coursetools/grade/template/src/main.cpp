// CONTRACT.md says what this program must do. It is started as
//
//     server --port 8080 --root /some/folder --timeout 60

#include <iostream>

int main() {
  std::cerr << "This server is not written yet. Start in src/main.cpp.\n";
  return 1;
}
