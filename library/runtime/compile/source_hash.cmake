# Writes OUTPUT, which defines a hash of the contents of SOURCES. Their paths do not count, so equal checkouts agree.
set(hashes "")
foreach(source ${SOURCES})
  file(SHA256 ${source} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash "${hashes}")
file(WRITE ${OUTPUT} "#include \"library/runtime/compile/kernel_binary.h\"\n\nconst char library_source_hash[] = \"${hash}\";\n")
