# Writes the header OUTPUT, which defines PHY_BUILD_ID as a hash of the text SETTINGS and the contents of FILES.
set(hashes "${SETTINGS}")
foreach(file IN LISTS FILES)
    file(SHA256 "${file}" hash)
    string(APPEND hashes " ${hash}")
endforeach()
string(SHA256 id "${hashes}")
file(WRITE "${OUTPUT}" "#define PHY_BUILD_ID \"${id}\"\n")
