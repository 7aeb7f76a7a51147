# colcon runs this, and so does pip, through setup.py.
cmake_minimum_required(VERSION 3.20)
project(action_annot)
include(cmake/ros_wheels.cmake)

set(interface_packages builtin_interfaces geometry_msgs sensor_msgs std_msgs)
foreach(package ament_cmake ament_cmake_python rosidl_default_generators ${interface_packages})
  find_package(${package} REQUIRED)
endforeach()

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${interface_packages})
# setup.py compiles each library as one file. In these two, the files' definitions clash.
set_target_properties(
  ${PROJECT_NAME}__rosidl_generator_c ${PROJECT_NAME}__rosidl_typesupport_introspection_cpp
  PROPERTIES UNITY_BUILD OFF)

# rosidl owns the Python package and its top __init__.py, so our sub-packages are laid beside its own.
install(DIRECTORY action_annot/ DESTINATION ${PYTHON_INSTALL_DIR}/${PROJECT_NAME}
  REGEX "/(msg|srv|__pycache__|action_annot/__init__\\.py)$|\\.so$" EXCLUDE)
install(DIRECTORY config launch rviz DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

# A program for each node of the table, and the command.
execute_process(
  COMMAND ${Python3_EXECUTABLE} -B -c "from action_annot.nodes.table import NODES; print(*NODES, sep=';', end='')"
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE nodes COMMAND_ERROR_IS_FATAL ANY)
function(install_program name module argument destination)
  configure_file(cmake/program.py.in programs/${name} @ONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/programs/${name} DESTINATION ${destination})
endfunction()
foreach(node ${nodes})
  install_program(${node} nodes.__main__ "\"${node}\"" lib/${PROJECT_NAME})
endforeach()
install_program(action-annot cli.main "" bin)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
