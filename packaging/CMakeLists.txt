# The files name /usr, so that they work as they stand. The installed copies name the real prefix.
function(install_configuration file destination)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  string(REPLACE "/usr/bin/" "${CMAKE_INSTALL_FULL_BINDIR}/" text "${text}")
  string(REPLACE "/usr/share/linkhealth/" "${CMAKE_INSTALL_FULL_DATADIR}/linkhealth/" text "${text}")
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${file} "${text}")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${destination})
endfunction()

install_configuration(systemd/linkhealth.service lib/systemd/system)

# Not into the host programs' own directories: installing linkhealth must not change what they do.
foreach(program collectd telegraf icinga2 nagios nrpe grafana)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${program}/*)
  foreach(file IN LISTS files)
    get_filename_component(folder ${file} DIRECTORY)
    install_configuration(${file} ${CMAKE_INSTALL_DATADIR}/linkhealth/${folder})
  endforeach()
endforeach()
install(DIRECTORY slurm USE_SOURCE_PERMISSIONS DESTINATION ${CMAKE_INSTALL_DATADIR}/linkhealth)
