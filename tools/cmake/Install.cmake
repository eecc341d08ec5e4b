# `cmake --install` and the Debian package. See docs/reference/install.md.

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# The program looks for ../share/webserver/site, so these two folders are not settings.
# It sends only files that everyone may read, whatever their mode in the checkout was.
install(TARGETS webserver RUNTIME DESTINATION bin)
install(DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/site" DESTINATION share/webserver
        FILE_PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ
        DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
                              GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION share/doc/webserver
        RENAME copyright)

# The folders above the site follow the umask. A package must not carry its maker's.
set(CPACK_PRE_BUILD_SCRIPTS "${PROJECT_BINARY_DIR}/package_modes.cmake")
file(WRITE "${CPACK_PRE_BUILD_SCRIPTS}" [[
execute_process(COMMAND chmod -R go=rX "${CPACK_TEMPORARY_DIRECTORY}"
                COMMAND_ERROR_IS_FATAL ANY)
]])

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CPACK_PACKAGE_CONTACT "The authors of this course")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "small web server with accounts and uploads")
set(CPACK_PACKAGE_DESCRIPTION
    "An HTTP/1.1 server on epoll, built in the eight stages of a C++ course.\n\
It runs as the user who starts it, with a private database, and is no service.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION httpd)

# dpkg-shlibdeps finds the libraries. The private database needs a server program too: a
# "core" package has one and no service. apt installs the first only if none of these
# is there, which matters because MariaDB's package would remove a MySQL.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "mariadb-server-core | mariadb-server-core-10.6 | virtual-mysql-server-core | mysql-community-server-core")

include(CPack)
