// Two performance states for each CPU, on unused I/O ports, so that the stock acpi-cpufreq driver binds.
// An unused port reads 0xFF, which is therefore the first state's status.
DefinitionBlock ("", "SSDT", 2, "NVMEFL", "CPUFREQ", 1)
{
    External (\_SB.CPUS.C000, ProcessorObj)
    External (\_SB.CPUS.C001, ProcessorObj)

    Name (\PORT, Package () {
        ResourceTemplate () { Register (SystemIO, 8, 0, 0x0880) },
        ResourceTemplate () { Register (SystemIO, 8, 0, 0x0882) }
    })
    Name (\STAT, Package () {
        Package () { 3000, 90000, 10, 10, 0x00, 0xFF },
        Package () { 1500, 40000, 10, 10, 0x01, 0x01 }
    })

    Scope (\_SB.CPUS.C000)
    {
        Method (_PCT) { Return (\PORT) }
        Method (_PSS) { Return (\STAT) }
        Name (_PPC, 0)
    }
    Scope (\_SB.CPUS.C001)
    {
        Method (_PCT) { Return (\PORT) }
        Method (_PSS) { Return (\STAT) }
        Name (_PPC, 0)
    }
}
