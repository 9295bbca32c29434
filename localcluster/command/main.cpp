#include <teacup/command.hpp>

int main(int argc, char** argv) { return teacup::flux::command(argc, argv); }
