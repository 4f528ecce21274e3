# GNU General Public License v3.0+ (see LICENSE)
# A Windows host's disks, and the guard. An answer that is missing or strange is an obstacle.

function Get-Obstacle($Disk, $Disks, $PhysicalDisks) {
    if ("$($Disk.PartitionStyle)" -ne 'RAW' -or $Disk.NumberOfPartitions -ne 0) { 'Windows does not call it uninitialised' }
    $states = [ordered]@{
        IsBoot = 'the boot disk'
        IsSystem = 'the system disk'
        BootFromDisk = 'the disk that the firmware boots'
        IsClustered = 'clustered'
        IsOffline = 'offline, as a disk given to a virtual machine is'
        IsReadOnly = 'read-only'
    }
    foreach ($name in $states.Keys) {
        if ($Disk.$name -isnot [bool]) { "Windows does not say whether it is $($states[$name])" }
        elseif ($Disk.$name) { "it is $($states[$name])" }
    }
    if ("$($Disk.BusType)" -notin 'NVMe', 'SATA') { "other hosts may reach a disk on its bus ($($Disk.BusType))" }
    $physical = @($PhysicalDisks | Where-Object { "$($_.DeviceId)" -eq "$($Disk.Number)" })
    if ($physical.Count -ne 1 -or $physical[0].CanPool -isnot [bool] -or -not $physical[0].CanPool) {
        'it is in a storage pool, or Windows would not take it into one'
    }
    $serial = "$($Disk.SerialNumber)".Trim()
    if (-not $serial -or "$($Disk.Number)" -notmatch '^\d+$' -or @($Disks | Where-Object { "$($_.SerialNumber)".Trim() -eq $serial }).Count -ne 1) {
        'it has no serial and number of its own'
    }
}

function Get-DataObstacle($Disk) {
    # To Windows, a disk that Linux or a database uses whole is uninitialised. DiskSpd writes 0 to 255, over and over.
    $latin1 = [Text.Encoding]::GetEncoding(28591)
    $bytes = [byte[]]::new(1MB)
    try {
        $stream = [IO.File]::Open("\\.\PhysicalDrive$($Disk.Number)", 'Open', 'Read', 'ReadWrite')
        try {
            foreach ($offset in 0, ([long]$Disk.Size - $bytes.Length)) {
                $stream.Position = $offset
                if ($stream.Read($bytes, 0, $bytes.Length) -ne $bytes.Length) { throw 'it gave too few bytes' }
                if ($latin1.GetString($bytes).Replace($latin1.GetString([byte[]](0..255)), '') -cmatch '[^\x00\xff]') {
                    return 'its first or last MiB holds data that Windows does not know'
                }
            }
        }
        finally { $stream.Dispose() }
    }
    catch { "it cannot be read ($($_.Exception.Message))" }
}

function Get-Driver($Number) {
    try {
        $disk = (Get-CimInstance -ClassName Win32_DiskDrive -Filter "Index = $Number" -ErrorAction Stop).PNPDeviceID
        $controller = (Get-PnpDeviceProperty -InstanceId $disk -KeyName DEVPKEY_Device_Parent -ErrorAction Stop).Data
        $parts = foreach ($key in 'DEVPKEY_Device_Service', 'DEVPKEY_Device_DriverVersion') {
            (Get-PnpDeviceProperty -InstanceId $controller -KeyName $key -ErrorAction Stop).Data
        }
        $parts -join ' '
    }
    catch { 'unknown' }
}

function Get-BenchDisk([string]$OnlySerial) {
    # With a serial it leaves out the driver, which is slow to look up.
    $disks = @(Get-Disk -ErrorAction Stop)
    $physicalDisks = @(Get-PhysicalDisk -ErrorAction Stop)
    foreach ($disk in @($disks | Where-Object { -not $OnlySerial -or "$($_.SerialNumber)".Trim() -ceq $OnlySerial })) {
        $obstacles = @(Get-Obstacle $disk $disks $physicalDisks)
        if (-not $obstacles) { $obstacles = @(Get-DataObstacle $disk) }
        @{
            number = $disk.Number
            serial = "$($disk.SerialNumber)".Trim()
            wwid = "$($disk.UniqueId)".Trim()
            model = "$($disk.Model)".Trim()
            firmware = "$($disk.FirmwareVersion)".Trim()
            bus = "$($disk.BusType)"
            size_bytes = [long]$disk.Size
            sector_bytes = [long]$disk.LogicalSectorSize
            driver = $(if (-not $OnlySerial) { Get-Driver $disk.Number })
            obstacles = @($obstacles | ForEach-Object { "$_" })
        }
    }
}

function Resolve-BenchDisk($Drive) {
    # DiskSpd's name for it now. Called just before every DiskSpd, because numbers move and disks are put to use.
    $found = @(Get-BenchDisk $Drive.serial | Where-Object { $_.wwid -ceq $Drive.wwid -and $_.size_bytes -eq $Drive.size_bytes })
    if ($found.Count -ne 1) { throw 'the disk is no longer on this host, or there are two like it' }
    if ($found[0].obstacles) { throw "refusing the disk: $($found[0].obstacles -join '; ')" }
    "#$($found[0].number)"
}

function Assert-BenchScratch([string]$Path, [long]$SizeBytes) {
    $folder = [IO.Path]::GetDirectoryName($Path)
    if (Test-Path -LiteralPath $Path) { throw "drives_select: $Path exists, and nvmefleet writes only to a file that it creates. Choose a new name." }
    if (-not [IO.Directory]::Exists($folder)) { throw "drives_select: the folder $folder does not exist" }
    $free = ([IO.DriveInfo]$folder).AvailableFreeSpace
    if ($SizeBytes + 256MB -gt $free) { throw "the scratch file $Path needs $SizeBytes bytes and 256 MiB to spare, but $free are free" }
}

Export-ModuleMember -Function *-Bench*
