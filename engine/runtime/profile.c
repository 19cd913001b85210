#include "runtime/profile.h"
