#pragma once

// Flux files and topology JSON pass arguments to constructors in the same way.
#include <teacup/graph/class_arguments.hpp>
