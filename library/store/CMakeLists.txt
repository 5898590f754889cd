pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET GLOBAL sqlite3>=3.31)
treefft_layer(store . USES treefft_shared PkgConfig::SQLITE PkgConfig::XXHASH ${CMAKE_DL_LIBS})
