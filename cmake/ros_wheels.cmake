# ROS 2's PyPI wheels name include folders of the machine that built them, and CMake refuses a folder that
# does not exist. A real installation has no such folders, so this changes nothing there.
function(forget_wheel_builder_includes)
  get_directory_property(imported IMPORTED_TARGETS)
  foreach(target ${imported})
    get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
    if(folders MATCHES "/opt/python/")
      list(FILTER folders EXCLUDE REGEX "^/opt/python/")
      set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}")
    endif()
  endforeach()
endfunction()
cmake_language(DEFER CALL forget_wheel_builder_includes)
